#include <cstdio>
#include <memory>

#include "Vtop.h"
#include "Vtop__Dpi.h"
#include "verilated.h"
#include "verilated_vcd_c.h"

int main(int argc, char** argv) {
    const auto context = std::make_unique<VerilatedContext>();
    context->commandArgs(argc, argv);
    context->traceEverOn(true);
    Vtop top{context.get()};
    VerilatedVcdC trace;
    top.trace(&trace, 99);
    trace.open("top.vcd");

    top.clk = 0;
    top.rst = 1;
    top.step = 3;
    top.wide[0] = 1;
    top.wide[1] = 0;
    top.wide[2] = 0xf0;
    top.pair[0] = 200;
    top.pair[1] = 100;
    top.eval();
    svSetScope(svGetScopeFromName("TOP.top"));
    std::printf("%x %x %d %d\n", top.flipped[2], top.flipped[0], top.sum, peek_limit());

    while (!context->gotFinish()) {
        context->timeInc(1);
        top.clk = !top.clk;
        top.rst = context->time() < 4;
        top.eval();
        trace.dump(context->time());
    }
    std::printf("%u\n", top.count);
    top.final();
    trace.close();
    return 7;
}
