from dataclasses import replace

import pytest

from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from support import job, small_kernel, write

# Every pair of alignments with every length up to two unrolled turns, and for memmove every overlap both ways.
EVERY_CASE = r"""
#include <stdint.h>
#include <string.h>
static _Alignas(8) volatile uint8_t area[128];
static uint8_t pattern(unsigned i) { return 131 * i + 7; }
static void check(void *result, unsigned to, unsigned from, unsigned length, int byte) {
    if (result != area + to) __builtin_trap();
    for (unsigned i = to > 8 ? to - 8 : 0; i < to + length + 8 && i < sizeof area; i++) {
        uint8_t moved = byte ? byte : pattern(from + i - to);
        if (area[i] != (i >= to && i < to + length ? moved : pattern(i))) __builtin_trap();
        area[i] = pattern(i);
    }
}
static void every_case(void) {
    uint8_t *bytes = (uint8_t *)area;
    for (unsigned i = 0; i < sizeof area; i++) area[i] = pattern(i);
    for (unsigned length = 0; length < 50; length++)
        for (unsigned to = 0; to < 8; to++) {
            check(memset(bytes + to, 0x1a7, length), to, 0, length, 0xa7);
            for (unsigned from = 0; from < 8; from++)
                check(memcpy(bytes + to, bytes + 64 + from, length), to, 64 + from, length, 0);
            for (unsigned from = 0; from < 17; from++)
                check(memmove(bytes + 8 + to, bytes + from + to, length), 8 + to, from + to, length, 0);
        }
}
"""


@pytest.mark.parametrize("core", ["spike-rv32im", "spike-rv64gc"])
def test_the_routines_are_right_at_every_alignment_and_length(tmp_path, core):
    before = "static int done; if (!done++) every_case();"
    measure(small_kernel(tmp_path, before, ahead=EVERY_CASE, core=core, edges="none", max_cycles=10**8))


def instructions(folder, statement, ahead=""):
    ahead += "\nstatic _Alignas(8) char x[1032], y[1032];"
    before = f'{statement}; __asm__ volatile("" :: "r"(x), "r"(y) : "memory");'
    return measure(small_kernel(folder, before, ahead=ahead, core="spike-rv32im", edges="none")).instret


@pytest.mark.parametrize(
    ("call", "most"), [("memcpy(x, y, {})", 0.7), ("memset(x, 1, {})", 0.4), ("memmove(x + 4, x, {})", 1.3)]
)
def test_a_byte_takes_a_fraction_of_the_instructions_of_a_byte_loop(tmp_path, call, most):
    assert instructions(tmp_path, call.format(1024)) - instructions(tmp_path, call.format(512)) <= most * 512


def test_a_kernel_keeps_its_own_routine_and_gets_the_others(tmp_path):
    own = """#include <stddef.h>
    void *memcpy(void *to, const void *from, size_t n) {
        while (n--) ((volatile char *)to)[n] = ((char *)from)[n];
        return to;
    }"""
    image = build_image(small_kernel(tmp_path, "memset(copy, 0, 32);", ahead=own))
    link_map = (image.folder / "image.map").read_text()
    assert "support-memset.o" in link_map
    assert "support-memcpy.o" not in link_map
    assert list(image.origin.sources) == ["small.c"]


def test_a_kernel_that_calls_none_compiles_none():
    assert not list(build_image(job(kernel="ml-kem/ref", op="ntt")).folder.glob("support-*"))


COPYING_NTT = """#include <stdint.h>
#include <string.h>
static const int roots[8] = {3, 14, 5, 12, 10, 7, 11, 6};
void ntt(int16_t *a) {
    _Alignas(8) int16_t copy[16], sums[8];
    memcpy(copy + SHIFT, a, 16);
    memmove(copy + 4, copy + SHIFT, 16);
    memset(sums, 0, sizeof sums);
    for (int k = 0; k < 8; k++)
        for (int j = 7; j >= 0; j--)
            sums[k] = (sums[k] * roots[k] + copy[4 + j] + 17) % 17;
    memcpy(a, sums, sizeof sums);
}
"""


@pytest.mark.parametrize(("core", "shift"), [("spike-rv32im", 0), ("spike-rv32im", 1), ("spike-rv64gc", 0)])
def test_a_kernel_that_copies_coefficients_in_pairs_is_proved(tmp_path, core, shift):
    manifest = 'ring = { n = 8, q = 17 }\nelement = "int16_t"\n[ops.ntt]\nsymbol = "ntt"\ninput = "[-16, 16]"\n'
    write(tmp_path, {"kernel.toml": manifest, "ntt.c": COPYING_NTT})
    copying = job(core, source=tmp_path, define=f"SHIFT={shift}", edges="none")
    assert measure(replace(copying, proof_seconds=20)).proved
