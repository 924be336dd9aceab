// What one run of the harness is asked to do: lines of "key value...", in decimal, on standard input.
#pragma once

#include <cstdint>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

struct Span {
    uint32_t start = 0, end = 0;
    bool contains(uint32_t address) const { return address - start < end - start; }
};

inline std::istream &operator>>(std::istream &in, Span &span) {
    return in >> span.start >> span.end;
}

struct Job {
    struct CallSite {
        uint32_t pc, size;
    };

    Span ram, code, record;
    std::vector<Span> writable;
    uint32_t block_address = 0;
    std::string block; // hexadecimal bytes
    uint32_t call = 0, returned = 0, idle = 0;
    uint64_t call_limit = 0, driver_limit = 0;
    std::vector<CallSite> call_sites; // if given, calls are counted by caller and callee
    int64_t excerpt = -1;             // the chunk of the trace to report in full
    std::string waveform;
    bool bare = false; // run to the halt and watch nothing: the yardstick for the harness's own cost

    explicit Job(std::istream &in) {
        for (std::string key; in >> key;) {
            if (key == "ram")
                in >> ram;
            else if (key == "code")
                in >> code;
            else if (key == "record")
                in >> record;
            else if (key == "writable")
                in >> writable.emplace_back();
            else if (key == "block")
                in >> block_address >> block;
            else if (key == "markers")
                in >> call >> returned >> idle;
            else if (key == "limits")
                in >> call_limit >> driver_limit;
            else if (key == "call_site") {
                CallSite &site = call_sites.emplace_back();
                in >> site.pc >> site.size;
            } else if (key == "excerpt")
                in >> excerpt;
            else if (key == "waveform")
                std::getline(in >> std::ws, waveform);
            else if (key == "bare")
                bare = true;
            else
                throw std::runtime_error("unknown key " + key);
        }
    }
};
