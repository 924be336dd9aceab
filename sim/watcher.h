// Follows retirement: matches the PC markers, keeps the limits, and stops a kernel that goes astray.
#pragma once

#include <algorithm>
#include <optional>

#include "profile.h"
#include "ram.h"

class Watcher {
public:
    Watcher(const Job &job, const Ram &ram) : job_(job), ram_(ram) {}

    // The window opens as the call retires, and is charged from the retirement before. It closes as the
    // nop after the call retires, less what that nop costs alone, so the return's refetch is inside it.
    // The second of two instructions that retire together comes with the same `cycle`, and so costs nothing.
    void retire(uint64_t cycle, uint32_t pc, bool load, bool store, uint32_t address) {
        const int64_t cycles = cycle - last_cycle_;
        last_cycle_ = cycle;
        check_port(pc, load || store);
        if (reason)
            return;
        if (!in_window) {
            outside(cycle, pc, cycles);
            if (pc >= job_.kernel_start && job_.code.contains(pc))
                check_access(job_.in_setup, load, store, address);
        } else if (pc == job_.returned) {
            profile_->charge_last(cycles - idle_cycles_);
            windows_.push_back({profile_->total_cycles, int64_t(profile_->instret), hold_up_});
            leave_window(cycle);
        } else if (job_.handler && pc == job_.handler) {
            leave_window(cycle); // the handler's record will name the trap
        } else if (!job_.code.contains(pc) || pc == job_.call) {
            return stop("bad-address", pc);
        } else {
            profile_->retire(pc, load || store ? address : 0, cycles);
            check_access(job_.in_call, load, store, address);
        }
        last_pc_ = pc;
    }

    // The DMA engine may touch what the kernel may, and only in a call or before the first.
    void dma(uint32_t address, bool write) {
        const Job::Access &may = in_window ? job_.in_call : job_.in_setup;
        if (!in_window && !windows_.empty())
            stop("dma-late", address);
        else if (write && !(job_.ram.contains(address) && any_contains(may.writable, address)))
            stop("dma-write", address);
        else if (!job_.ram.contains(address))
            stop("dma-read", address);
        else if (any_contains(may.hidden, address))
            stop("stray-read", address);
    }

    void trap(uint32_t pc) {
        last_pc_ = pc;
        stop("trap", 0);
    }

    void check_deadline(uint64_t cycle) {
        if (cycle > deadline_)
            stop(started_ ? "limit" : never_started(), 0);
        else if (!in_window && cycle - last_cycle_ > STALL_LIMIT)
            stop("stalled", 0);
    }

    // In a call, a halt is a stray store of the kernel's, which is named when it retires.
    void halt() {
        if (!in_window)
            stop(started_ ? "halt" : never_started(), 0);
    }

    void stop(const char *why, uint32_t address) {
        if (!reason) {
            reason = why;
            address_ = address;
        }
    }

    // The JSON members "stop" and "windows", the profile of the last call, and "first" with that of an
    // earlier one.
    void print() const {
        std::printf("\"stop\":[\"%s\",%u,%u],", reason, last_pc_, address_);
        print_rows("\"windows\"", windows_);
        std::printf(",");
        if (first_profile_) {
            std::printf("\"first\":{");
            first_profile_->print();
            std::printf("},");
        }
        (profile_ ? *profile_ : Profile(job_)).print();
    }

    const char *reason = nullptr;
    bool in_window = false;

private:
    static constexpr uint64_t START_LIMIT = 100000, STALL_LIMIT = 1000000; // cycles

    const char *never_started() const { return last_cycle_ ? "lost" : "silent"; }

    // Holds the retirement port against the program, since with the SoC's counters nothing else would show
    // that it drops or repeats instructions. The first byte of a 32-bit instruction has its opcode.
    void check_port(uint32_t pc, bool accesses_memory) {
        constexpr uint8_t LONG = 0x03, JUMP_OR_SYSTEM = 0x60, ALU_IMMEDIATE = 0x13;
        const uint8_t opcode = job_.code.contains(pc) ? ram_.byte(pc) & 0x7f : 0;
        if (runs_on_ && pc != last_pc_ + 4 && !(job_.handler && pc == job_.handler))
            stop("skipped", pc);
        else if (accesses_memory && opcode == ALU_IMMEDIATE)
            stop("mislabelled", pc);
        runs_on_ = (opcode & LONG) == LONG && (opcode & JUMP_OR_SYSTEM) != JUMP_OR_SYSTEM;
    }

    void leave_window(uint64_t cycle) {
        in_window = false;
        deadline_ = cycle + job_.driver_limit;
    }

    void outside(uint64_t cycle, uint32_t pc, int64_t cycles) {
        if (!started_ && job_.code.contains(pc)) {
            started_ = true;
            deadline_ = cycle + job_.driver_limit + job_.call_limit; // a kernel's own set-up runs here
        }
        // Two instructions lie between the reading of the cycle counter and either marker.
        const int64_t lead_in = last_two_[0] + last_two_[1];
        last_two_ = {last_two_[1], cycles};
        if (pc == job_.idle) {
            idle_cycles_ = cycles;
            idle_lead_in_ = lead_in;
        }
        if (pc == job_.call) {
            hold_up_ = lead_in - idle_lead_in_;
            if (profile_)
                first_profile_.emplace(std::move(*profile_));
            profile_.emplace(job_).retire(pc, 0, cycles);
            in_window = true;
            deadline_ = cycle + job_.call_limit;
        }
    }

    void check_access(const Job::Access &may, bool load, bool store, uint32_t address) {
        if (store && !any_contains(may.writable, address))
            stop("stray-write", address);
        else if (load && any_contains(may.hidden, address))
            stop("stray-read", address);
        else if (load && !job_.ram.contains(address) && !any_contains(may.writable, address))
            stop("bad-address", address);
    }

    static bool any_contains(const std::vector<Span> &spans, uint32_t address) {
        return std::any_of(spans.begin(), spans.end(),
                           [address](Span span) { return span.contains(address); });
    }

    const Job &job_;
    const Ram &ram_;
    std::optional<Profile> profile_, first_profile_;
    Rows<3> windows_; // cycles, instructions, hold-up
    uint64_t last_cycle_ = 0, deadline_ = START_LIMIT;
    std::array<int64_t, 2> last_two_ = {}; // the cycles of the driver's last two instructions
    int64_t idle_cycles_ = 0, idle_lead_in_ = 0;
    int64_t hold_up_ = 0; // by how much the driver took longer to reach this call than in the calibration
    uint32_t last_pc_ = 0, address_ = 0;
    bool started_ = false, runs_on_ = false;
};
