// Follows retirement: matches the PC markers, keeps the limits, and stops a kernel that goes astray.
#pragma once

#include <algorithm>
#include <optional>

#include "profile.h"

class Watcher {
public:
    explicit Watcher(const Job &job) : job_(job) {}

    // The window opens as the call retires, and is charged from the retirement before. It closes as the
    // nop after the call retires, less what that nop costs alone, so the return's refetch is inside it.
    void retire(uint64_t cycle, uint32_t pc, bool load, bool store, uint32_t address) {
        const int64_t cycles = cycle - last_cycle_;
        last_cycle_ = cycle;
        if (!in_window) {
            outside(cycle, pc, cycles);
        } else if (pc == job_.returned) {
            profile_->charge_last(cycles - idle_cycles_);
            windows_.push_back({profile_->total_cycles, profile_->instret});
            in_window = false;
            deadline_ = cycle + job_.driver_limit;
        } else if (!job_.code.contains(pc) || pc == job_.call) {
            return stop("bad-address", pc);
        } else {
            profile_->retire(pc, load || store ? address : 0, cycles);
            if (store && !writable(address))
                stop("stray-write", address);
            else if (load && !job_.ram.contains(address) && !writable(address))
                stop("bad-address", address);
        }
        last_pc_ = pc;
    }

    void trap(uint32_t pc) {
        last_pc_ = pc;
        stop("trap", 0);
    }

    void check_deadline(uint64_t cycle) {
        if (cycle > deadline_)
            stop(last_cycle_ ? "limit" : "silent", 0);
    }

    void stop(const char *why, uint32_t address) {
        if (!reason) {
            reason = why;
            address_ = address;
        }
    }

    // The JSON members "stop" and "windows", and the profile of the last call.
    void print() const {
        const char *comma = "";
        std::printf("\"stop\":[\"%s\",%u,%u],\"windows\":[", reason, last_pc_, address_);
        for (const auto &[cycles, instret] : windows_)
            std::printf("%s[%" PRId64 ",%" PRIu64 "]", std::exchange(comma, ","), cycles, instret);
        std::printf("],");
        (profile_ ? *profile_ : Profile(job_)).print();
    }

    const char *reason = nullptr;
    bool in_window = false;

private:
    static constexpr uint64_t FIRST_RETIREMENT_LIMIT = 100000;

    void outside(uint64_t cycle, uint32_t pc, int64_t cycles) {
        if (!started_) {
            started_ = true;
            deadline_ = cycle + job_.driver_limit + job_.call_limit; // a kernel's own set-up runs here
        }
        if (pc == job_.idle)
            idle_cycles_ = cycles;
        if (pc == job_.call) {
            profile_.emplace(job_).retire(pc, 0, cycles);
            in_window = true;
            deadline_ = cycle + job_.call_limit;
        }
    }

    bool writable(uint32_t address) const {
        return std::any_of(job_.writable.begin(), job_.writable.end(),
                           [address](Span span) { return span.contains(address); });
    }

    const Job &job_;
    std::optional<Profile> profile_;
    std::vector<std::pair<int64_t, uint64_t>> windows_;
    uint64_t last_cycle_ = 0, deadline_ = FIRST_RETIREMENT_LIMIT;
    int64_t idle_cycles_ = 0;
    uint32_t last_pc_ = 0, address_ = 0;
    bool started_ = false;
};
