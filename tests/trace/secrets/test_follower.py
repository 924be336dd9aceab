"""Planted uses of a secret, in a wrapper around Keccak, which is the shortest call that has one."""

import pytest

from nttbench.trace.secrets.check import check_secrets
from nttbench.trace.secrets.public_code import is_named
from nttbench.trace.secrets.text import secrets_report
from support import ROOT, job, write

KECCAK = ROOT / "firmware" / "whole" / "keccak"
MANIFEST = 'scheme = "keccak"\nedges = "basic"\nsources = ["plant.c", "keccak.c"]\n%s\n[ops.permute]\nsymbol = "f"\n'
SOURCE = """#include "keccak.h"
volatile uint32_t sink, q = 3329, table[16];
%s
void f(uint64_t *state) {
    uint32_t x = state[3];
%s
    keccak_permute(state);
}
"""
KEEP = "static %s uint32_t keep(uint32_t x) { if (x & 1) sink = x; return x * q; }"
OUT_OF_LINE, INLINE = "__attribute__((noinline))", "inline __attribute__((always_inline))"


def checked(folder, body, ahead="", keys="", public=(), **options):
    files = {name: (KECCAK / name).read_text() for name in ("keccak.c", "keccak.h")}
    write(folder, files | {"kernel.toml": MANIFEST % keys, "plant.c": SOURCE % (ahead, body)})
    return check_secrets(job(source=folder, **options), 1, public, workers=1)


def found(check):
    return [(one.use, one.place.source.text) for one in check.dependences]


def test_each_use_of_a_secret_is_found_even_where_no_input_shows_it(tmp_path):
    division, address = "sink = x / q;", "sink = table[x & 15];"
    branch = "if (x == 0x12345678) sink = 1;"
    harmless = "sink = 7 / q; sink = x; sink = 0; if (sink) sink = table[q & 15];"
    check = checked(tmp_path, "\n".join([division, harmless, branch, address]))
    assert found(check) == [("division", division), ("branch", branch), ("address", address)]
    assert [leak.kind for leak in check.comparison.leaks] == ["address"]
    report = secrets_report(check)
    assert "plant.c:6" in report
    assert "this core's time did not differ" in report
    assert report.count("A data address depends") == 1


@pytest.mark.parametrize("linkage", [OUT_OF_LINE, INLINE])
def test_a_public_function_and_its_result_are_left_out_but_what_it_stores_stays_secret(tmp_path, linkage):
    stored = "sink = sink / q;"
    body = f"if (keep(x | q)) table[0] = 1;\n{stored}"
    check = checked(tmp_path, body, KEEP % linkage, public=["keep", "kept"])
    assert found(check) == [("division", stored)]
    assert 0 < check.left_out["keep"] < 10
    assert check.comparison is None
    assert check.absent == ("kept",)


def test_a_public_function_that_is_reached_by_a_tail_call_ends_with_its_caller(tmp_path):
    ahead = KEEP % OUT_OF_LINE + f"\n{OUT_OF_LINE} uint32_t pass(uint32_t x) {{ return keep(x ^ 5); }}"
    check = checked(tmp_path, "sink = pass(x) / q;\nsink = x % q;", ahead, 'public = ["keep"]')
    assert found(check) == [("division", "sink = x % q;")]


def test_traces_are_still_compared_where_the_secrets_cannot_be_followed(tmp_path):
    check = checked(tmp_path, '__asm__ volatile(".insn i 0x73, 2, t0, x0, -1024" ::: "t0");\nsink = table[x & 15];')
    assert check.leaks
    assert "NOT followed" in secrets_report(check)


def test_a_name_matches_behind_a_namespace_and_in_a_specialised_copy():
    assert is_named("PQCLEAN_MLDSA44_CLEAN_poly_chknorm", "poly_chknorm")
    assert is_named("rej_eta.constprop.0", "rej_eta")
    assert not is_named("unpack_sig", "pack_sig*")


def test_a_secret_distance_counts_on_a_core_that_shifts_a_bit_at_a_time(tmp_path):
    shift = "for (int i = 0; i < 25; i++) sink = q << (state[i] & 31);"
    assert found(checked(tmp_path, shift)) == [("operand", shift)]
