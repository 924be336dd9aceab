// Digests of what a call does, chunk by chunk, so that two runs can be compared without keeping either.
#pragma once

#include "job.h"
#include "rows.h"

class Trace {
public:
    explicit Trace(const Job &job) : chunk_(job.chunk), wanted_(job.excerpt) {}

    // `index` counts the call's instructions from 0.
    void retire(uint64_t index, uint32_t pc, uint32_t address, int64_t cycles) {
        if (!left_in_chunk_--) {
            left_in_chunk_ = chunk_ - 1;
            chunks_.emplace_back();
        }
        auto &chunk = chunks_.back();
        timing_before_last_ = chunk[2];
        last_cycles_ = cycles;
        chunk = {mix(chunk[0], pc), mix(chunk[1], address), mix(chunk[2], cycles), chunk[3] + cycles};
        if (wanted_.contains(index))
            excerpt_.push_back({pc, address, cycles});
    }

    void charge_last(uint64_t index, int64_t cycles) {
        chunks_.back()[2] = mix(timing_before_last_, last_cycles_ + cycles);
        chunks_.back()[3] += cycles;
        if (wanted_.contains(index))
            excerpt_.back()[2] += cycles;
    }

    void print() const {
        print_rows(",\"chunks\"", chunks_);
        print_rows(",\"excerpt\"", excerpt_);
    }

private:
    // One to one in either argument, so a single changed step always changes the digest.
    static int64_t mix(uint64_t digest, uint64_t value) {
        digest = (digest ^ value) * 0x9e3779b97f4a7c15;
        return digest ^ digest >> 32;
    }

    uint32_t chunk_, left_in_chunk_ = 0;
    Span wanted_;
    int64_t timing_before_last_ = 0, last_cycles_ = 0;
    Rows<4> chunks_;  // digests of the PCs, the data addresses and the timing; cycles
    Rows<3> excerpt_; // PC, data address, cycles
};
