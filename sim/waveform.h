// Writes a waveform if the simulator was built for one, and costs nothing if it was not.
#pragma once

#include "Vsim_top.h"
#include "job.h"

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
    Waveform(Vsim_top &top, const Job::Waves &waves) : call_(waves.call) {
        top.contextp()->traceEverOn(true);
        top.trace(&file_, 99);
        file_.set_time_resolution("1ps");
        file_.open(waves.path.c_str());
        if (!file_.isOpen())
            throw std::runtime_error("cannot write " + waves.path);
    }
    ~Waveform() { file_.close(); }

    // Called twice a cycle. A cycle is shown as 1 ns, so that a viewer's time axis counts cycles.
    void sample(bool in_window) {
        calls_seen_ += in_window && !was_in_window_;
        was_in_window_ = in_window;
        if (in_window && calls_seen_ == call_)
            file_.dump(500 * samples_++);
    }

private:
    TraceFile file_;
    unsigned call_, calls_seen_ = 0;
    bool was_in_window_ = false;
    uint64_t samples_ = 0;
};
#else
struct Waveform {
    Waveform(Vsim_top &, const Job::Waves &) {}
    void sample(bool) {}
};
#endif
