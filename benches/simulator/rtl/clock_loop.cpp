// Toggles the bench's clock, which spares Verilator its timing scheduler.
#include "Vbench.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

int main(int count, char** arguments) {
    VerilatedContext context;
    context.commandArgs(count, arguments);
    context.traceEverOn(VM_TRACE);
    Vbench bench{&context};
#if VM_TRACE
    VerilatedFstC waveform;
    bench.trace(&waveform, 99);
    waveform.open("theirs.fst");
#endif
    for (uint64_t edge = 0; !context.gotFinish(); edge++) {
        bench.clk = edge & 1;
        bench.eval();
#if VM_TRACE
        waveform.dump(edge);
#endif
    }
    bench.final();
}
