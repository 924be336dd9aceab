// Clocks a test bench until it calls $finish. Every register starts with junk.
#include "Vbench.h"

int main(int argc, char **argv) {
    VerilatedContext context;
    context.commandArgs(argc, argv);
    context.randReset(2);
    context.randSeed(1);
    Vbench bench(&context);
    for (bench.i_clk = 0; !context.gotFinish(); bench.i_clk = !bench.i_clk)
        bench.eval();
    bench.final();
}
