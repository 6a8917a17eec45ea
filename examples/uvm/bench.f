alu.sv
alu_if.sv
alu_tests.sv
bench.sv
