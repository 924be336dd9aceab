"""Parts in an image. The kernel that calls them here is a small product, which is quicker than a whole scheme."""

import subprocess
from dataclasses import replace

import pytest

from nttbench.catalog.kernels.kernel import Part
from nttbench.image.build import build_image
from nttbench.image.places import Places
from nttbench.measure.measure import measure
from nttbench.toolchain.compiler import find_compiler
from support import job, write

CORE = "spike-rv32im"
RING = "ring = { n = 8, q = 17 }\n"
PRODUCT = """#include <stdint.h>
void ntt(uint32_t *), intt(uint32_t *), pointwise(uint32_t *, uint32_t *, uint32_t *), unused(uint32_t *);
const uint32_t zetas[2] = {1, 2};
uint32_t reduce(uint32_t x) { return x + zetas[x & 1]; }
void never_called(uint32_t *a) { unused(a); }
void product(uint32_t *c, uint32_t *a, uint32_t *b) { ntt(a), ntt(b), pointwise(c, a, b), intt(c); }
"""
# Its globals have the names of the product's, and it needs its set-up. Both transforms are called `ntt`.
TRANSFORM = """#include "nttbench.h"
static uint32_t modulus;
void start(void) { modulus = NTT_Q * ONE; }
uint32_t reduce(uint32_t x);
uint32_t get_modulus(void) { return modulus; }
void ntt(uint32_t *a) {
    uint32_t copy[8];
    for (int j = 0; j < 8; j++)
        copy[j] = a[j];
    for (int k = 0; k < 8; k++) {
        a[k] = 0;
        for (int j = 0; j < 8; j++)
            a[k] = reduce(a[k] + copy[j] * zetas[8 * k + j]);
    }
}
"""
REDUCE = """#include <stdint.h>
#ifdef __cplusplus
extern "C" uint32_t get_modulus(void), reduce(uint32_t);
template <int N> __attribute__((noinline)) uint32_t modulus() { return get_modulus(); }
uint32_t reduce(uint32_t x) { return x % modulus<1>(); }
#else
uint32_t get_modulus(void);
uint32_t reduce(uint32_t x) { return x % get_modulus(); }
#endif
"""
MATRICES = {
    "ntt": "psi^((2 * rev(k / 8) + 1) * (k % 8))",
    "intt": "psi^-((2 * rev(k % 8) + 1) * (k / 8)) / n",
}


def part(name, op=None, **options):
    alone = job(CORE, op=op or name, **options)
    return Part(name, alone.kernel, alone.op)


def own_part(folder, name, second="reduce.c", keys=""):
    """One transform, as a matrix of its own. `second` is the file that `reduce` comes in."""
    manifest = f"""{RING}sources = ["ntt.c", "{second}"]\nsetup = "start"\ndefines.ONE = 1\n{keys}
tables.zetas = {{ length = 64, value = "{MATRICES[name]}" }}\nops.{name} = {{ symbol = "ntt", output = "[0, q)" }}"""
    folder = write(
        folder / name, {"kernel.toml": manifest, "ntt.c": TRANSFORM, "reduce.c": REDUCE, "reduce.cpp": REDUCE}
    )
    if second.endswith((".o", ".a")):
        gcc = find_compiler().gcc
        flags = ["-march=rv32im", "-mabi=ilp32", "-ffreestanding"]
        subprocess.run([gcc, *flags, "-c", "reduce.c"], cwd=folder, check=True)
        subprocess.run(["ar", "rcs", "reduce.a", "reduce.o"], cwd=folder, check=True)
    return part(name, source=folder)


def product(folder, *parts, **options):
    """The job of PRODUCT with these parts, and with the reference's for the others."""
    write(folder, {"kernel.toml": f'{RING}edges = "basic"\nops.polymul.symbol = "product"', "product.c": PRODUCT})
    found = job(CORE, source=folder, **options)
    usual = [part(name, kernel="ring-8-17/ref") for name in ("ntt", "intt", "pointwise")]
    usual.append(part("unused", "polymul", kernel="ring-8-17/ref"))
    return replace(found, kernel=replace(found.kernel, parts=tuple({p.name: p for p in (*usual, *parts)}.values())))


def functions(image, name):
    (found,) = (each for each in image.parts if each.name == name)
    return {symbol for address, symbol in image.symbols if any(address in span for span in found.code)}


@pytest.mark.parametrize(
    ("second", "keys"),
    [
        ("reduce.a", ""),
        ("reduce.cpp", ""),
        pytest.param("reduce.o", "", marks=pytest.mark.slow),
        pytest.param("reduce.c", 'flags = ["-flto"]', marks=pytest.mark.slow),
    ],
)
def test_parts_may_define_the_same_names(tmp_path, second, keys):
    both = product(tmp_path, *(own_part(tmp_path, name, second, keys) for name in ("ntt", "intt")))
    measured = measure(both)
    assert {f"ntt/{second}", f"intt/{second}", "ntt/ntt.c", "product.c"} <= {each.name for each in measured.sources}
    assert bool(measured.setup.prebuilt) == second.endswith((".o", ".a"))


def test_the_image_says_which_functions_are_whose_by_their_plain_names(tmp_path):
    image = build_image(product(tmp_path, own_part(tmp_path, "intt")))
    assert [each.name for each in image.parts] == ["ntt", "intt", "pointwise"]
    assert functions(image, "intt") == {"ntt", "reduce", "get_modulus", "start"}
    assert "ntt" in functions(image, "ntt")
    assert "nttbench_intt" not in image.listing.read_text()
    assert "polymul" not in {name for _, name in image.symbols}


def test_a_tuned_part_is_the_code_that_is_measured_alone(tmp_path):
    tuned = part("ntt", kernel="ring-8-17/compact")
    whole = product(tmp_path, tuned)
    image, alone = build_image(whole), build_image(whole.of_part(tuned))
    (span,) = image.parts[0].code
    places, places_alone = Places(image, find_compiler()), Places(alone, find_compiler())

    def mnemonics(listing, code):
        return [each.mnemonic for address, each in listing.items() if address in code]

    assert mnemonics(places.listing, span) == mnemonics(places_alone.listing, alone.code)
    assert places.at(span.start).source.text == places_alone.at(alone.code.start).source.text != ""
    assert measure(whole).costs == whole.core.costs.fingerprint


def test_equal_tables_are_linked_once(tmp_path):
    ntt = own_part(tmp_path, "ntt")
    twice = replace(ntt, name="pointwise")
    once, both = (build_image(product(tmp_path, *parts)) for parts in ([ntt], [ntt, twice]))
    assert both.footprint.table_bytes == once.footprint.table_bytes


def test_a_part_that_indexes_tables_by_data_marks_the_image_if_it_is_called(tmp_path):
    plain = part("ntt", kernel="ring-8-17/ref")
    marked = replace(plain, kernel=replace(plain.kernel, data_indexed_tables=True))
    assert build_image(product(tmp_path, marked)).data_indexed_tables
    assert not build_image(product(tmp_path, replace(marked, name="unused"))).data_indexed_tables


def test_the_caller_may_be_optimised_at_link_time(tmp_path):
    assert measure(product(tmp_path, cflags="-flto")).instret


def test_a_changed_part_is_built_again(tmp_path):
    whole = product(tmp_path, own_part(tmp_path, "ntt"))
    before = build_image(whole).sha256
    write(tmp_path, {"ntt/reduce.c": REDUCE.replace("x %", "(x + 17) %")})
    assert build_image(whole).sha256 != before
