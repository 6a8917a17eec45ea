// Ibex drops its assertions for synthesis and for Verilator. Read first, this gives them to both simulators.
`undef SYNTHESIS
`undef VERILATOR
