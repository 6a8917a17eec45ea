cpu.sv
soc.sv
bench.sv
