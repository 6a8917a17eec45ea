// Verilator's class for a waveform in VCD.
#pragma once

#include "verilated.h"

class VerilatedVcdC : public VerilatedTraceBaseC {};
