// A shadow stack, which gives each call its inclusive cost, and its place in the call tree.
#pragma once

#include <algorithm>
#include <map>

#include "call_tree.h"
#include "job.h"
#include "rows.h"

// Any other way into another function, such as a tail call, counts as a call that ends when its caller
// does, or when control comes back to that caller.
class Calls {
public:
    explicit Calls(const Job &job)
        : code_(job.code), snapshot_at_(job.callers_of), slots_((code_.end - code_.start) / 2),
          open_(job.functions.size() + 1) {
        for (size_t index = 0; index < slots_.size(); index++) {
            const auto above =
                std::upper_bound(job.functions.begin(), job.functions.end(), code_.start + 2 * index);
            slots_[index].function = above - job.functions.begin();
        }
        for (const Job::Jump &jump : job.jumps) {
            slot(jump.pc).links_to = jump.links_to;
            slot(jump.pc).may_return = !jump.links_to;
        }
    }

    // `cycles` and `instret` are the totals before this instruction.
    void retire(uint32_t pc, int64_t cycles, int64_t instret) {
        const Slot &here = slot(pc);
        if (last_ && (last_->links_to || last_->may_return || last_->function != here.function))
            follow(pc, cycles, instret);
        if (instret == snapshot_at_)
            for (const Frame &frame : stack_)
                snapshot_.push_back({frame.site, frame.callee});
        last_ = &here;
    }

    // Ends all calls but the outermost `depth`. A recursive call is inside another's cost, and adds none.
    void unwind(size_t depth, int64_t cycles, int64_t instret) {
        tree_.charge(node(), cycles);
        for (; stack_.size() > depth; stack_.pop_back()) {
            const Frame &frame = stack_.back();
            const bool outermost = --open_[slot(frame.callee).function] == 0;
            (*frame.total)[0]++;
            (*frame.total)[1] += outermost * (cycles - frame.cycles);
            (*frame.total)[2] += outermost * (instret - frame.instret);
        }
    }

    void print() const {
        Rows<5> calls;
        for (const auto &[edge, total] : totals_)
            calls.push_back({edge.first, edge.second, total[0], total[1], total[2]});
        print_rows(",\"calls\"", calls);
        print_rows(",\"callers\"", snapshot_);
        tree_.print();
    }

private:
    using Total = std::array<int64_t, 3>; // calls, cycles, instructions
    struct Slot {
        uint32_t function = 0, links_to = 0;
        bool may_return = false;
    };
    struct Frame {
        uint32_t site, callee, returns_to; // a tail call returns to 0
        int64_t cycles, instret;
        Total *total;
        size_t node;
    };

    Slot &slot(uint32_t pc) { return slots_[(pc - code_.start) / 2]; }

    size_t node() const { return stack_.empty() ? CallTree::ROOT : stack_.back().node; }

    void follow(uint32_t pc, int64_t cycles, int64_t instret) {
        const uint32_t function = slot(pc).function;
        if (last_->may_return)
            for (size_t depth = stack_.size(); depth--;)
                if (stack_[depth].returns_to == pc)
                    return unwind(depth, cycles, instret);
        if (!last_->links_to)
            for (size_t depth = stack_.size(); depth--;) {
                if (slot(stack_[depth].callee).function == function)
                    return unwind(depth + 1, cycles, instret);
                if (stack_[depth].returns_to)
                    break;
            }
        const uint32_t site = code_.start + 2 * (last_ - slots_.data());
        tree_.charge(node(), cycles);
        stack_.push_back(
            {site, pc, last_->links_to, cycles, instret, &totals_[{site, pc}], tree_.child(node(), pc)});
        open_[function]++;
    }

    Span code_;
    int64_t snapshot_at_;
    std::vector<Slot> slots_;
    const Slot *last_ = nullptr;
    std::vector<uint64_t> open_; // each function's frames on the stack
    std::vector<Frame> stack_;
    std::map<std::pair<uint32_t, uint32_t>, Total> totals_; // by site and callee
    Rows<2> snapshot_;                                      // site, callee
    CallTree tree_;
};
