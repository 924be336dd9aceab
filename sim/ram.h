// The simulated RAM: as large as the job says, and full of junk wherever the image has nothing.
#pragma once

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "job.h"

class Ram {
public:
    static constexpr uint32_t JUNK = 0xa5a5a5a5;

    // Loads the image, one hexadecimal word a line, and lays the job's block over it.
    Ram(const Job &job, const char *hex_file)
        : span_(job.ram), constants_(job.constants), words_((span_.end - span_.start) / 4, JUNK) {
        std::ifstream hex(hex_file);
        if (!hex)
            throw std::runtime_error(std::string("cannot read ") + hex_file);
        size_t word = 0;
        for (std::string line; std::getline(hex, line);)
            words_.at(word++) = std::stoul(line, nullptr, 16);
        for (size_t digit = 0; digit < job.block.size(); digit += 2) {
            const uint32_t offset = job.block_address - span_.start + digit / 2;
            access(offset / 4, std::stoul(job.block.substr(digit, 2), nullptr, 16) * 0x01010101,
                   1 << offset % 4);
        }
    }

    // A read past the end is no fault, as cores prefetch.
    uint32_t access(uint32_t word, uint32_t wdata, uint32_t wstrb) {
        if (word >= words_.size()) {
            if (wstrb && !stray_write)
                stray_write = span_.start + 4 * word;
            return JUNK;
        }
        const uint32_t old = words_[word];
        if (wstrb) {
            const uint32_t mask = (wstrb * 0x00204081 & 0x01010101) * 0xff; // bit k becomes byte k
            words_[word] = (old & ~mask) | (wdata & mask);
        }
        return old;
    }

    bool is_constant(uint32_t word) const {
        const uint32_t address = span_.start + 4 * word;
        return std::any_of(constants_.begin(), constants_.end(),
                           [address](Span span) { return span.contains(address); });
    }

    uint8_t byte(uint32_t address) const { return words_[(address - span_.start) / 4] >> 8 * (address % 4); }

    void print(Span span) const {
        for (uint32_t address = span.start; address < span.end; address++)
            std::printf("%02x", byte(address));
    }

    uint32_t stray_write = 0; // the address of the first write past the end

private:
    Span span_;
    std::vector<Span> constants_;
    std::vector<uint32_t> words_;
};
