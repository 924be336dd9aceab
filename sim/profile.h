// Where one call of the kernel spends its cycles, and on request its calls, its trace and its stretches.
#pragma once

#include <optional>

#include "calls.h"
#include "stretches.h"
#include "trace.h"

// An instruction is charged the cycles since the one before it retired.
class Profile {
public:
    explicit Profile(const Job &job) : code_(job.code), slots_((code_.end - code_.start) / 2) {
        if (!job.functions.empty())
            calls_.emplace(job);
        if (job.chunk)
            trace_.emplace(job);
        if (job.lead_in)
            stretches_.emplace(job.lead_in);
    }

    // `address` is that of a load or store, and 0 for any other instruction.
    void retire(uint32_t pc, uint32_t address, int64_t cycles) {
        if (calls_)
            calls_->retire(pc, total_cycles, instret);
        if (trace_)
            trace_->retire(instret, pc, address, cycles);
        if (stretches_)
            stretches_->retire(pc, cycles);
        last_ = &slots_[(pc - code_.start) / 2];
        last_->count++;
        last_->cycles += cycles;
        total_cycles += cycles;
        instret++;
    }

    void charge_last(int64_t cycles) {
        last_->cycles += cycles;
        total_cycles += cycles;
        if (calls_)
            calls_->unwind(0, total_cycles, instret);
        if (trace_)
            trace_->charge_last(instret - 1, cycles);
        if (stretches_)
            stretches_->charge_last(cycles);
    }

    // The JSON member "costs", and those of the calls, the trace and the stretches if they were asked for.
    void print() const {
        Rows<3> costs;
        for (size_t index = 0; index < slots_.size(); index++)
            if (const Slot &slot = slots_[index]; slot.count)
                costs.push_back({code_.start + 2 * int64_t(index), slot.cycles, slot.count});
        print_rows("\"costs\"", costs);
        if (calls_)
            calls_->print();
        if (trace_)
            trace_->print();
        if (stretches_)
            stretches_->print();
    }

    int64_t total_cycles = 0;
    uint64_t instret = 0;

private:
    struct Slot {
        int64_t cycles = 0, count = 0;
    };

    Span code_;
    std::vector<Slot> slots_;
    Slot *last_ = nullptr;
    std::optional<Calls> calls_;
    std::optional<Trace> trace_;
    std::optional<Stretches> stretches_;
};
