// Writes a waveform if the simulator was built for one, and costs nothing if it was not.
#pragma once

#include <string>

#include "Vsim_top.h"

#if VM_TRACE
#if VM_TRACE_FST
#include "verilated_fst_c.h"
using TraceFile = VerilatedFstC;
#else
#include "verilated_vcd_c.h"
using TraceFile = VerilatedVcdC;
#endif

class Waveform {
public:
    Waveform(Vsim_top &top, const std::string &path) {
        top.contextp()->traceEverOn(true);
        top.trace(&file_, 99);
        file_.open(path.c_str());
    }
    ~Waveform() { file_.close(); }

    // Time counts half cycles from the first sample.
    void sample(bool wanted) {
        if (wanted)
            file_.dump(time_++);
    }

private:
    TraceFile file_;
    uint64_t time_ = 0;
};
#else
struct Waveform {
    Waveform(Vsim_top &, const std::string &) {}
    void sample(bool) {}
};
#endif
