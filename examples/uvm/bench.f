--timescale 1ns/1ns
alu.sv
alu_if.sv
alu_tests.sv
bench.sv
