// Tables of integers, which is all that the harness reports of a call.
#pragma once

#include <array>
#include <cinttypes>
#include <cstdio>
#include <utility>
#include <vector>

template <size_t WIDTH> using Rows = std::vector<std::array<int64_t, WIDTH>>;

// Prints `lead`, a colon, and the rows as a JSON array of arrays.
template <size_t WIDTH> void print_rows(const char *lead, const Rows<WIDTH> &rows) {
    const char *comma = "";
    std::printf("%s:[", lead);
    for (const auto &row : rows) {
        std::printf("%s", std::exchange(comma, ","));
        for (size_t column = 0; column < WIDTH; column++)
            std::printf("%c%" PRId64, column ? ',' : '[', row[column]);
        std::printf("]");
    }
    std::printf("]");
}
