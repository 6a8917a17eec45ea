# The clock of a design that brings no constraints of its own.
create_clock -name clk -period 7 [get_ports clk]
