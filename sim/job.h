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
    // A call, with the address that it links to; or an indirect jump, which links to 0 and may be a return.
    struct Jump {
        uint32_t pc, links_to;
    };
    struct Waves {
        unsigned call = 0; // counted from 1
        std::string path;
    };

    struct Access {
        std::vector<Span> writable, hidden;
    };

    Span ram, code, record;
    std::vector<Span> constants; // what a chip would keep in its flash
    Access in_call, in_setup;
    uint32_t kernel_start = 0; // the runtime lies below it
    uint32_t block_address = 0;
    std::string block; // hexadecimal bytes
    uint32_t call = 0, returned = 0, idle = 0;
    uint32_t handler = 0; // of traps, if the firmware has one
    uint64_t call_limit = 0, driver_limit = 0;
    std::vector<uint32_t> functions; // their starts, in order; if given, calls are followed
    std::vector<Jump> jumps;
    int64_t callers_of = -1; // the instruction, counted from 0, at which to report the open calls
    uint32_t chunk = 0;      // if given, the trace is digested in chunks of so many instructions
    Span excerpt;            // the instructions to report in full
    uint32_t lead_in = 0;    // if given, stretches are counted, with so many instructions before each
    Waves waveform;
    bool unwatched = false; // run straight to the halt: the yardstick for the harness's own cost

    explicit Job(std::istream &in) {
        for (std::string key; in >> key;) {
            if (key == "ram")
                in >> ram;
            else if (key == "code")
                in >> code;
            else if (key == "record")
                in >> record;
            else if (key == "constants")
                in >> constants.emplace_back();
            else if (key == "kernel_start")
                in >> kernel_start;
            else if (key == "call_writes")
                in >> in_call.writable.emplace_back();
            else if (key == "call_hidden")
                in >> in_call.hidden.emplace_back();
            else if (key == "setup_writes")
                in >> in_setup.writable.emplace_back();
            else if (key == "setup_hidden")
                in >> in_setup.hidden.emplace_back();
            else if (key == "block")
                in >> block_address >> block;
            else if (key == "markers")
                in >> call >> returned >> idle;
            else if (key == "handler")
                in >> handler;
            else if (key == "limits")
                in >> call_limit >> driver_limit;
            else if (key == "cut_short") { // lowers the limit of the call, and not that of the set-up
                driver_limit += call_limit;
                in >> call_limit;
            } else if (key == "function")
                in >> functions.emplace_back();
            else if (key == "jump") {
                Jump &jump = jumps.emplace_back();
                in >> jump.pc >> jump.links_to;
            } else if (key == "callers_of")
                in >> callers_of;
            else if (key == "chunk")
                in >> chunk;
            else if (key == "excerpt")
                in >> excerpt;
            else if (key == "lead_in")
                in >> lead_in;
            else if (key == "waveform")
                std::getline(in >> waveform.call >> std::ws, waveform.path);
            else if (key == "unwatched")
                unwatched = true;
            else
                throw std::runtime_error("unknown key " + key);
        }
    }
};
