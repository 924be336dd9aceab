// Where one call of the kernel spends its cycles, and a digest of what it does, all in memory.
#pragma once

#include <array>
#include <cinttypes>
#include <cstdio>
#include <map>
#include <utility>

#include "job.h"

// An instruction is charged the cycles since the one before it retired.
class Profile {
public:
    explicit Profile(const Job &job)
        : code_(job.code), excerpt_chunk_(job.excerpt), slots_((code_.end - code_.start) / 2) {
        for (const Job::CallSite &site : job.call_sites)
            slot(site.pc).call_size = site.size;
    }

    // `address` is that of a load or store, and 0 for any other instruction.
    void retire(uint32_t pc, uint32_t address, int64_t cycles) {
        if (!open_calls_.empty())
            follow_calls(pc);
        last_ = &slot(pc);
        last_->count++;
        charge_last(cycles);
        if (instret % CHUNK == 0)
            chunks_.push_back({});
        if (int64_t(instret / CHUNK) == excerpt_chunk_)
            excerpt_.push_back({pc, address, uint64_t(cycles)});
        instret++;
        Triple &digest = chunks_.back();
        digest = {mix(digest[0], pc), address ? mix(digest[1], address) : digest[1], mix(digest[2], cycles)};
        if (last_->call_size)
            open_calls_.push_back({pc, 0, pc + last_->call_size, total_cycles, instret});
    }

    void charge_last(int64_t cycles) {
        last_->cycles += cycles;
        total_cycles += cycles;
    }

    // The JSON members "costs", "calls", "chunks" and "excerpt".
    void print() const {
        const char *comma = "";
        std::printf("\"costs\":[");
        for (size_t index = 0; index < slots_.size(); index++)
            if (const Slot &s = slots_[index]; s.count)
                std::printf("%s[%zu,%" PRId64 ",%" PRIu64 "]", std::exchange(comma, ","),
                            code_.start + 2 * index, s.cycles, s.count);
        comma = "";
        std::printf("],\"calls\":[");
        for (const auto &[edge, total] : calls_)
            std::printf("%s[%u,%u,%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", std::exchange(comma, ","),
                        edge.first, edge.second, total[0], total[1], total[2]);
        std::printf("]");
        print_triples("chunks", chunks_);
        print_triples("excerpt", excerpt_);
    }

    int64_t total_cycles = 0;
    uint64_t instret = 0;

private:
    static constexpr uint64_t CHUNK = 16384; // instructions in each digest
    using Triple = std::array<uint64_t, 3>;
    struct Slot {
        int64_t cycles = 0;
        uint64_t count = 0;
        uint32_t call_size = 0;
    };
    struct OpenCall {
        uint32_t site, callee, returns_to;
        int64_t cycles;
        uint64_t instret;
    };

    Slot &slot(uint32_t pc) { return slots_[(pc - code_.start) / 2]; }

    // One to one in either argument, so a single changed step always changes the digest.
    static uint64_t mix(uint64_t digest, uint64_t value) {
        digest = (digest ^ value) * 0x9e3779b97f4a7c15;
        return digest ^ digest >> 32;
    }

    void follow_calls(uint32_t pc) {
        OpenCall &call = open_calls_.back();
        if (!call.callee)
            call.callee = pc;
        if (pc != call.returns_to)
            return;
        Triple &total = calls_[{call.site, call.callee}];
        total = {total[0] + 1, total[1] + (total_cycles - call.cycles), total[2] + (instret - call.instret)};
        open_calls_.pop_back();
    }

    static void print_triples(const char *name, const std::vector<Triple> &triples) {
        const char *comma = "";
        std::printf(",\"%s\":[", name);
        for (const Triple &t : triples)
            std::printf("%s[%" PRIu64 ",%" PRIu64 ",%" PRIu64 "]", std::exchange(comma, ","), t[0], t[1],
                        t[2]);
        std::printf("]");
    }

    Span code_;
    int64_t excerpt_chunk_;
    std::vector<Slot> slots_;
    Slot *last_ = nullptr;
    std::vector<OpenCall> open_calls_;
    std::map<std::pair<uint32_t, uint32_t>, Triple> calls_; // (site, callee): calls, cycles, instructions
    std::vector<Triple> chunks_;                            // digests of PCs, data addresses and timing
    std::vector<Triple> excerpt_;                           // PC, data address, cycles
};
