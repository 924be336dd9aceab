// The cycles of each function apart for each chain of callers that led to it, without those of its callees.
#pragma once

#include <map>

#include "rows.h"

class CallTree {
public:
    static constexpr size_t ROOT = 0; // the driver

    // The node of the function that `parent` enters at this address.
    size_t child(size_t parent, uint32_t address) {
        const auto [found, is_new] = children_.try_emplace({parent, address}, nodes_.size());
        if (is_new)
            nodes_.push_back({int64_t(parent), address, 0});
        return found->second;
    }

    // Gives this node the cycles since the last charge. `cycles` is the total so far.
    void charge(size_t node, int64_t cycles) { nodes_[node][2] += cycles - std::exchange(charged_, cycles); }

    void print() const { print_rows(",\"call_tree\"", nodes_); }

private:
    Rows<3> nodes_ = Rows<3>(1); // parent, address, cycles
    std::map<std::pair<size_t, uint32_t>, size_t> children_;
    int64_t charged_ = 0;
};
