// Verilator's class for a waveform in FST.
#pragma once

#include "verilated.h"

class VerilatedFstC : public VerilatedTraceBaseC {};
