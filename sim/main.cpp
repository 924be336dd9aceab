// The Verilator harness for every core: runs image.hex as the job on standard input says, and prints one
// line of JSON. It judges nothing; the host does.
#include <iostream>
#include <unistd.h>

#include "Vsim_top__Dpi.h"
#include "ram.h"
#include "watcher.h"
#include "waveform.h"

static Ram *ram;
static Watcher *dma_watcher;

int ram_access(int word, int wdata, int wstrb) {
    return ram->access(word, wdata, wstrb);
}

extern "C" svBit ram_is_constant(int word) {
    return ram->is_constant(word);
}

extern "C" void dma_access(int address, svBit write) {
    dma_watcher->dma(address, write);
}

static inline void tick(Vsim_top &top, Waveform &waveform, bool sampled) {
    top.i_clk = 0;
    top.eval();
    waveform.sample(sampled);
    top.i_clk = 1;
    top.eval();
    waveform.sample(sampled);
}

static uint64_t run_unwatched(Vsim_top &top, Waveform &waveform, Watcher &watcher) {
    uint64_t cycle = 0;
    for (; !top.o_halted; cycle++)
        tick(top, waveform, false);
    watcher.stop("halt", 0);
    return cycle;
}

static uint64_t run_watched(Vsim_top &top, Waveform &waveform, Watcher &watcher) {
    const pid_t parent = getppid();
    uint64_t cycle = 0;
    while (!watcher.reason) {
        tick(top, waveform, watcher.in_window);
        cycle++;
        if (top.o_retire) {
            watcher.retire(cycle, top.o_retire_pc, top.o_retire_load, top.o_retire_store, top.o_retire_addr);
            if (top.o_retire2)
                watcher.retire(cycle, top.o_retire2_pc, top.o_retire2_load, top.o_retire2_store,
                               top.o_retire2_addr);
        }
        if (top.o_trap)
            watcher.trap(top.o_retire_pc);
        if (top.o_halted)
            watcher.halt();
        watcher.check_deadline(cycle);
        if (cycle % 65536 == 0 && (getppid() != parent || top.contextp()->gotFinish()))
            throw std::runtime_error("the RTL called $finish, or nttbench has gone");
    }
    return cycle;
}

int main() try {
    constexpr int RESET_CYCLES = 16;
    std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ); // so that a crash loses nothing that the RTL has printed
    const Job job(std::cin);
    Ram memory(job, "image.hex");
    ram = &memory;
    VerilatedContext context;
    Vsim_top top(&context);
    Waveform waveform(top, job.waveform);
    Watcher watcher(job, memory);
    dma_watcher = &watcher;

    top.i_rst = 1;
    for (int cycle = 0; cycle < RESET_CYCLES; cycle++)
        tick(top, waveform, false);
    top.i_rst = 0;
    const uint64_t cycles = (job.unwatched ? run_unwatched : run_watched)(top, waveform, watcher);
    top.final();

    std::printf("\n{\"cycles\":%" PRIu64 ",\"write_past_ram\":%u,\"record\":\"", cycles, memory.stray_write);
    memory.print(job.record);
    std::printf("\",");
    watcher.print();
    std::printf("}\n");
    return 0;
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
