// A call's trace in little room: the stretches of instructions from one jump to the next, with the cycles of
// each instruction. Stretches that are alike, and that follow the same instructions, are only counted.
#pragma once

#include <algorithm>
#include <map>

#include "rows.h"

class Stretches {
public:
    // `lead_in` is how many instructions before a stretch are kept with it.
    explicit Stretches(size_t lead_in) : lead_in_(lead_in) {}

    void retire(uint32_t pc, int64_t cycles) {
        const Rows<2> &steps = open_.second;
        if (!steps.empty() && pc != steps.back()[0] + 2 && pc != steps.back()[0] + 4)
            close();
        open_.second.push_back({pc, cycles});
    }

    // Ends the call, whose last instruction is charged these cycles too.
    void charge_last(int64_t cycles) {
        open_.second.back()[1] += cycles;
        close();
    }

    // Each row of "stretches" owns the next rows of "steps": those of its lead-in, and then its own.
    void print() const {
        Rows<3> stretches; // times, steps of the lead-in, all steps
        Rows<2> all_steps; // PC, cycles
        for (const auto &[stretch, times] : times_) {
            const auto &[lead_in, steps] = stretch;
            stretches.push_back({times, int64_t(lead_in), int64_t(steps.size())});
            all_steps.insert(all_steps.end(), steps.begin(), steps.end());
        }
        print_rows(",\"stretches\"", stretches);
        print_rows(",\"steps\"", all_steps);
    }

private:
    using Stretch = std::pair<size_t, Rows<2>>; // the length of the lead-in, and the steps from its start

    void close() {
        times_[open_]++;
        auto &[lead_in, steps] = open_;
        lead_in = std::min(lead_in_, steps.size());
        steps.erase(steps.begin(), steps.end() - lead_in);
    }

    size_t lead_in_;
    Stretch open_;
    std::map<Stretch, int64_t> times_;
};
