"""Adapters against the ring oracle. They run on the host, around a kernel that is the oracle of its own contract."""

import ctypes
import random
import re
import subprocess
from dataclasses import replace

import pytest

from nttbench.catalog.schemes import Terms, find_scheme
from nttbench.codegen.adapters.adapter import Adapter, why_not_adapted
from nttbench.codegen.adapters.source import ALIGNMENT, adapter_source
from nttbench.ring.contract import Element
from nttbench.ring.formula import Interval
from nttbench.ring.oracle import expected_output, mismatch
from nttbench.ring.order import Permutation
from nttbench.toolchain.compiler import find_compiler

WANTED = [("ml-kem", "ntt", "(-8q, 8q)"), ("ml-kem", "intt", "(-q, q)"), ("ml-dsa", "ntt", "(-9q, 9q)"),
          ("ml-dsa", "intt", "(-q, q)")]  # fmt: skip
ELEMENTS = [Element(f"{sign}int{bits}_t") for sign in ("", "u") for bits in (16, 32, 64)]
KERNEL = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 4)
# Each adapter of a library calls this, which calls back into the test.
BRIDGE = """void (*kernel)(void *, void *, void *, void *);
char table[16];
void bridge(void *a, void *b, void *c, void *d) { kernel(a, b, c, d); }
"""


def contract(scheme="ml-kem", kind="ntt", output="(-8q, 8q)"):
    found = find_scheme(scheme)
    return found.contract(kind, found.ring, found.element, Terms(output=output))


def random_range(rng, element, q):
    """A range within the element's that holds every residue."""
    usual = [(0, q - 1), (1 - q, q - 1), (-(q // 2), q // 2), (0, 2 * q - 1), (0, q), (-q, 2 * q), (q, 2 * q - 1)]
    low = rng.randint(-9 * q, 9 * q)
    ranges = [*usual, (low, low + q - 1), (low, low + rng.randint(q, 200 * q)), (-(1 << 40), 1 << 33)]
    return rng.choice([element.range, *filter(element.range.covers, (Interval(*ends) for ends in ranges))])


def random_adapter(seed):
    rng = random.Random(seed)
    wanted = contract(*WANTED[seed % len(WANTED)])
    ring = wanted.ring

    def sometimes(other, usual):
        return other if rng.random() < 0.35 else usual

    def order(usual):
        shuffled = Permutation(tuple(rng.sample(range(ring.n), ring.n)))
        return sometimes(rng.choice(["natural", "bit-reversed", shuffled]), usual)

    element = sometimes(rng.choice([each for each in ELEMENTS if each.range.high > ring.q]), wanted.element)
    given = replace(
        wanted,
        ring=sometimes(ring.with_root(pow(ring.psi, 2 * rng.randrange(ring.slots) + 1, ring.q)), ring),
        element=element,
        input=random_range(rng, element, ring.q),
        output=sometimes(None, random_range(rng, element, ring.q)),
        input_order=order(wanted.input_order),
        output_order=order(wanted.output_order),
        scale=sometimes(rng.randrange(1, ring.q), wanted.scale),
    )
    args = sometimes(["out", "a"], ["a"]) + sometimes(["&table+4", 4076929024], [])
    return Adapter(wanted, given, tuple(rng.sample(args, len(args))))


def library(folder, sources):
    """The functions of these sources. Undefined behaviour, such as a signed overflow, traps."""
    for index, text in enumerate([BRIDGE, *sources]):
        (folder / f"{index}.c").write_text(text)
    flags = ["-O1", "-shared", "-fPIC", "-Wl,-Bsymbolic", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error"]
    subprocess.run(["gcc", *flags, "-Wall", "-Werror", *folder.glob("*.c"), "-o", folder / "all.so"], check=True)
    return ctypes.CDLL(str(folder / "all.so"))


def far_out(rng, residue, valid, q):
    """A value of this residue at either end of the range, or anywhere in it."""
    least, most = valid.low + (residue - valid.low) % q, valid.high - (valid.high - residue) % q
    return rng.choice([least, most, rng.randrange(least, most + 1, q)])


def complaints(loaded, name, adapter, seed):
    """All that goes wrong when the adapter is called on some inputs."""
    rng, wanted, given, q = random.Random(seed), adapter.wanted, adapter.given, adapter.wanted.ring.q
    outputs, found = given.output or given.element.range, []

    def kernel(*registers):
        passed = dict(zip(adapter.args, registers, strict=False))
        values = given.element.unpack(ctypes.string_at(passed["a"], given.array_bytes))
        if not given.input.covers(Interval(min(values), max(values))):
            found.append("the kernel's input is out of its range")
        if passed["a"] % ALIGNMENT or passed.get("out", 0) % ALIGNMENT or passed["a"] == passed.get("out"):
            found.append("the kernel's arrays are misplaced")
        table = ctypes.addressof(ctypes.c_char.in_dll(loaded, "table"))
        if passed.get("&table+4", table + 4) != table + 4 or passed.get(4076929024, 4076929024) % 2**32 != 4076929024:
            found.append("an argument is wrong")
        result = [far_out(rng, residue, outputs, q) for residue in expected_output(given, values)]
        ctypes.memset(passed["a"], 0xA5, given.array_bytes)
        ctypes.memmove(passed.get("out", passed["a"]), given.element.pack(result), given.array_bytes)

    callback = KERNEL(kernel)
    ctypes.c_void_p.in_dll(loaded, "kernel").value = ctypes.cast(callback, ctypes.c_void_p).value
    memory = ctypes.create_string_buffer(wanted.array_bytes + ALIGNMENT)
    array = ctypes.addressof(memory) + -ctypes.addressof(memory) % ALIGNMENT
    ends = [wanted.input.low, wanted.input.high, 0, 1, -1, q // 2, q // 2 + 1, -(q // 2), -(q // 2) - 1]
    mixed = [rng.choice([rng.choice(ends), rng.randint(wanted.input.low, wanted.input.high)]) for _ in range(256)]
    for values in (tuple(mixed), (0,) * 256, (-1,) + (0,) * 255):
        ctypes.memmove(array, wanted.element.pack(values), wanted.array_bytes)
        getattr(loaded, name)(ctypes.c_void_p(array))
        output = wanted.element.unpack(ctypes.string_at(array, wanted.array_bytes))
        found += filter(None, [mismatch(wanted, values, output)])
        if not wanted.output.covers(Interval(min(output), max(output))):
            found.append("the output is out of the scheme's range")
    return found


def check_seeds(folder, seeds):
    adapters = {seed: random_adapter(seed) for seed in seeds}
    loaded = library(folder, [adapter_source(each, f"adapted_{seed}", "bridge") for seed, each in adapters.items()])
    for seed, adapter in adapters.items():
        assert why_not_adapted(adapter.wanted, adapter.given) is None
        assert not complaints(loaded, f"adapted_{seed}", adapter, seed), (seed, adapter.adaptations)
    return {words.rstrip("0123456789_tuin ") for each in adapters.values() for words in each.adaptations}


def test_an_adapted_transform_keeps_the_schemes_contract(tmp_path):
    assert len(check_seeds(tmp_path, range(48))) == 9  # Each kind of adaptation occurs.


@pytest.mark.slow
def test_so_it_does_for_many_more_contracts(tmp_path):
    check_seeds(tmp_path, range(48, 300))


UNSIGNED = replace(contract(kind="intt", output="(-q, q)"), element=Element("uint16_t"), input=Interval(0, 3328))
ODD = Adapter(
    contract(kind="intt", output="(-q, q)"), replace(UNSIGNED, output=None, scale=1, input_order="natural"), ("a",)
)


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("x += sign_mask(x) & Q;", "", "the kernel's input is out of its range"),
        (r"[to_kernel_origins[k]]", "[to_kernel_origins[k] ^ 1]", "differ"),
        ("u + 32768u", "u - 32768u", "differ"),
    ],
)
def test_a_planted_fault_is_found(tmp_path, right, wrong, complaint):
    source = adapter_source(ODD, "adapted", "bridge")
    assert right in source
    found = complaints(library(tmp_path, [source.replace(right, wrong)]), "adapted", ODD, 0)
    assert any(complaint in each for each in found)


def test_a_contract_within_the_schemes_needs_no_adapter():
    wanted = contract()
    wider = replace(wanted, input=Interval(-9999, 9999), output=Interval(0, 3328))
    assert Adapter(wanted, wider, ("a",)).adaptations == []
    assert ODD.adaptations == ["input range", "output range", "input order", "scale"]


def test_only_the_side_that_differs_gets_a_pass():
    source = adapter_source(Adapter(contract(), replace(contract(), output=None), ("a",)), "adapted", "ntt")
    assert source.count("for (") == 1
    assert "work" not in source


@pytest.mark.parametrize("level", ["-O0", "-Os", "-O2"])
def test_the_only_branches_are_those_of_the_loops(tmp_path, level):
    wide = replace(contract("ml-dsa", "intt", None), element=Element("uint64_t"), input=Interval(5, 8380421), scale=7)
    for adapter in (ODD, Adapter(contract("ml-dsa", "intt", "(-q, q)"), wide, ("a",))):
        rolled = adapter_source(adapter, "adapted", "intt").replace("#pragma GCC unroll 4", "")
        (tmp_path / "adapter.c").write_text(rolled)
        command = [find_compiler().gcc, "-march=rv32im", "-mabi=ilp32", "-ffreestanding", level, "-S", "-o-"]
        code = subprocess.run([*command, tmp_path / "adapter.c"], capture_output=True, text=True, check=True).stdout
        assert len(re.findall(r"^\tb(eq|ne|lt|ge|gt|le)", code, re.MULTILINE)) == 2
        assert not re.search(r"\tdiv|\trem|\tcall\t__", code)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"ring": find_scheme("kyber-r1").ring}, "q = 7681"),
        ({"ring": find_scheme("ml-kem").ring.with_layers(6)}, "6 layers"),
        ({"cyclic": True}, "cyclic"),
        ({"kind": "intt"}, "kind intt"),
        ({"input": Interval(-3, 3)}, "does not hold every residue"),
    ],
)
def test_what_no_adapter_can_mend_has_a_reason(changes, reason):
    assert reason in why_not_adapted(contract(), replace(contract(), **changes))
