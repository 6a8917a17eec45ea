// The design as a class, with a member for each port. fud3 writes this file, and its simulator does the work.
#pragma once

#include "svdpi.h"
#include "verilated.h"

class Model_ : public VerilatedModel {
  public:
    /* MEMBERS */

    explicit Model_(VerilatedContext* context, const char* name = "TOP")
        : VerilatedModel(context, name, /* TIMESCALE */) {
        void* const members[] = {/* ADDRESSES */ nullptr};
        connect(members);
    }
    explicit Model_(const char* name = "TOP") : Model_(Verilated::threadContextp(), name) {}

    const char* modelName() const override { return "Model_"; }
};

#define rootp \
    _Pragma("GCC error \"`rootp` is not supported: only the ports are members; use a DPI export or the VPI\"") rootp
