// A virtual board: its top level, with the UART pins on standard input, which is the master
// side of a pseudo-terminal. It ends when nothing holds the other side open.
//
//   simulator BIT_TICKS QUIET_TICKS
//
// Both are in periods of the oscillator. A bit's length comes from the baud rate and not from the RTL, so a
// wrong divider shows. A board that has been quiet for QUIET_TICKS is waiting, and so the clock stops.
#include <cstdint>
#include <deque>
#include <fcntl.h>
#include <iostream>
#include <optional>
#include <poll.h>
#include <stdexcept>
#include <string>
#include <unistd.h>

#include "Vboard_top.h"

constexpr unsigned FRAME_BITS = 10; // start, 8 of data, stop

// Drives the board's receive pin.
class Sender {
public:
    explicit Sender(unsigned bit_ticks) : bit_ticks_(bit_ticks) {}

    bool next_level() {
        if (queue.empty())
            return true;
        const bool level = (0x200 | queue.front() << 1) >> tick_ / bit_ticks_ & 1;
        if (++tick_ == FRAME_BITS * bit_ticks_) {
            tick_ = 0;
            queue.pop_front();
        }
        return level;
    }

    std::deque<uint8_t> queue;

private:
    const unsigned bit_ticks_;
    unsigned tick_ = 0;
};

// Follows the board's transmit pin. Stricter than a real UART: the level may change only between bits.
class Receiver {
public:
    explicit Receiver(unsigned bit_ticks) : bit_ticks_(bit_ticks) {}

    std::optional<uint8_t> sample(bool level) {
        if (tick_ == 0 && level)
            return {};
        if (tick_ % bit_ticks_ == 0)
            frame_ = frame_ >> 1 | level << (FRAME_BITS - 1);
        else if (level != frame_ >> (FRAME_BITS - 1))
            throw std::runtime_error("the board's bit time is not " + std::to_string(bit_ticks_) +
                                     " periods of its oscillator");
        if (++tick_ < FRAME_BITS * bit_ticks_)
            return {};
        tick_ = 0;
        return frame_ >> 1;
    }

private:
    const unsigned bit_ticks_;
    unsigned tick_ = 0, frame_ = 0;
};

// Passes bytes both ways. Those that the host has no room for are lost, as on a wire. False on hang-up.
static bool exchange(std::string &to_host, std::deque<uint8_t> &to_board, bool wait) {
    constexpr size_t CHUNK = 256;
    if (!to_host.empty() && write(STDIN_FILENO, to_host.data(), to_host.size()) < 0 && errno != EAGAIN)
        return false;
    to_host.clear();
    pollfd host{STDIN_FILENO, POLLIN, 0};
    poll(&host, 1, wait ? -1 : 0);
    if (host.revents & POLLIN && to_board.size() < CHUNK) {
        uint8_t bytes[CHUNK];
        const ssize_t count = read(STDIN_FILENO, bytes, CHUNK);
        to_board.insert(to_board.end(), bytes, bytes + std::max<ssize_t>(count, 0));
    }
    return !(host.revents & (POLLHUP | POLLERR));
}

int main(int, char **argv) try {
    constexpr unsigned TICKS_BETWEEN_EXCHANGES = 4096;
    const unsigned bit_ticks = std::stoul(argv[1]), quiet_ticks = std::stoul(argv[2]);
    fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
    VerilatedContext context;
    Vboard_top top(&context);
    Sender sender(bit_ticks);
    Receiver receiver(bit_ticks);
    std::string to_host;

    uint64_t quiet = 0;
    do {
        for (unsigned tick = 0; tick < TICKS_BETWEEN_EXCHANGES; tick++) {
            top.i_rx = sender.next_level();
            top.i_clk = 0;
            top.eval();
            top.i_clk = 1;
            top.eval();
            if (const auto byte = receiver.sample(top.o_tx))
                to_host += *byte;
            quiet = top.i_rx && top.o_tx ? quiet + 1 : 0;
        }
    } while (exchange(to_host, sender.queue, quiet > quiet_ticks));
    return 0;
} catch (const std::exception &error) {
    std::cerr << "virtual board: " << error.what() << '\n';
    return 1;
}
