"""Each module of cores/accel/arith alone, with new operands in every cycle, against Python's integers."""

import functools
import itertools
import random
from dataclasses import dataclass

import pytest

from verilog_bench import ARITH, build_bench, run_bench

CYCLES = 1000
# q and the Montgomery word: a tiny q that is tried in full, then one to four tiles, and q at either end of its width.
MODULI = [(17, 2), (3329, 8), (12289, 10), (65537, 16), (8380417, 9), (4293918721, 11), (1152921504606830593, 13)]


@dataclass(frozen=True)
class Case:
    """`inputs` has the width and the range of each port, and `outputs` the width. `latency` is Verilog."""

    module: str
    parameters: dict
    inputs: dict
    outputs: dict
    latency: str
    model: object

    def __str__(self):
        return "-".join([self.module, *map(str, self.parameters.values())])


def modular_cases(q, word):
    bits = q.bit_length()
    plain, residue = {"WIDTH": bits, "Q": f"{bits}'d{q}"}, (bits, 0, q - 1)
    worded, sizes = plain | {"WORD": word}, f"({bits}, {word})"
    over_r = pow(2, -word * -(-bits // word), q)
    ab, uvw = dict.fromkeys(["a", "b"], residue), dict.fromkeys(["u", "v", "w"], residue)
    pair, product = {"even": bits, "odd": bits}, {"product": bits}
    return [
        Case("mod_add", plain, ab, {"sum": bits}, "0", lambda a, b: [(a + b) % q]),
        Case("mod_sub", plain, ab, {"difference": bits}, "0", lambda a, b: [(a - b) % q]),
        Case("mod_fold", plain, {"a": (bits + 2, -q, 2 * q - 1)}, {"residue": bits}, "0", lambda a: [a % q]),
        Case(
            "montgomery_reducer",
            worded,
            {"t": (2 * bits, 0, (q << bits) - 1)},
            {"residue": bits},
            f"`REDUCER_LATENCY{sizes}",
            lambda t: [t * over_r % q],
        ),
        Case(
            "montgomery_multiplier",
            worded,
            ab | {"a": (bits, 0, (1 << bits) - 1)},
            product,
            f"`MONTGOMERY_LATENCY{sizes}",
            lambda a, b: [a * b * over_r % q],
        ),
        Case("barrett_multiplier", plain, ab, product, f"`BARRETT_LATENCY({bits})", lambda a, b: [a * b % q]),
        Case(
            "gs_butterfly",
            worded,
            uvw,
            pair,
            f"`BUTTERFLY_LATENCY{sizes}",
            lambda u, v, w: [(u + v) % q, (u - v) * w * over_r % q],
        ),
        Case(
            "ct_butterfly",
            worded,
            uvw,
            pair,
            f"`BUTTERFLY_LATENCY{sizes}",
            lambda u, v, w: [(u + v * w * over_r) % q, (u - v * w * over_r) % q],
        ),
    ]


def word(bits):
    return bits, 0, (1 << bits) - 1


CASES = [case for q, size in MODULI for case in modular_cases(q, size)]
CASES += [
    Case(
        "tiled_multiplier",
        {"A_BITS": a, "B_BITS": b},
        {"a": word(a), "b": word(b)},
        {"product": a + b},
        f"`TILED_LATENCY({a}, {b})",
        lambda a, b: [a * b],
    )
    for a, b in [(1, 1), (16, 16), (17, 5), (5, 17), (32, 33), (62, 62)]
]
CASES += [
    Case("delay_line", {"WIDTH": 9, "CYCLES": cycles}, {"data": word(9)}, {"data": 9}, str(cycles), lambda x: [x])
    for cycles in (0, 1, 5)
]
RAM = Case(
    "block_ram",
    {"WIDTH": 9, "ADDRESS_BITS": 3},
    {"write": word(1), "write_address": word(3), "write_data": word(9), "read_address": word(3)},
    {"read_data": 9},
    "1",
    None,
)
BENCHED = [*CASES, RAM]


def instance(number, case):
    """Prints its latency, then its outputs in each cycle. The inputs are slices of one number that all share."""
    ports = [".i_clk(i_clk)"] if "i_clk" in (ARITH / f"{case.module}.v").read_text() else []
    ports += [f".i_{name}(in[{128 * k}+:{port[0]}])" for k, (name, port) in enumerate(case.inputs.items())]
    ports += [f".o_{name}({name}_{number})" for name in case.outputs]
    settings = ", ".join(f".{name}({value})" for name, value in case.parameters.items())
    shown = [case.latency, *(f"{name}_{number}" for name in case.outputs)]
    return [
        *(f"wire [{bits - 1}:0] {name}_{number};" for name, bits in case.outputs.items()),
        f"{case.module} #({settings}) unit_{number} ({', '.join(ports)});",
        f'always @(negedge i_clk) if (chosen == {number}) $display("{"%x " * len(shown)}", {", ".join(shown)});',
    ]


@functools.cache
def program():
    lines = [
        '`include "latency.vh"',
        "module bench (input wire i_clk);",
        "/* verilator lint_off UNUSED */ reg [511:0] in, next; /* verilator lint_on UNUSED */",
        "integer chosen;",
        'initial if (!$value$plusargs("case=%d", chosen)) $stop;',
        'always @(posedge i_clk) if ($fscanf(32\'h8000_0000, "%x", next) == 1) in <= next; else $finish;',
        *(line for number, case in enumerate(BENCHED) for line in instance(number, case)),
        "endmodule\n",
    ]
    return build_bench("arith", {"bench.v": "\n".join(lines)})


def operands(case):
    """Every combination if there are few; else those of the extremes, then random ones."""
    ranges = [range(low, high + 1) for _, low, high in case.inputs.values()]
    if functools.reduce(lambda count, values: count * (values.stop - values.start), ranges, 1) <= CYCLES:
        return list(itertools.product(*ranges))
    rng = random.Random(str(case))
    edges = [{r[0], r[1], r[-2], r[-1], 0, (r.start + r.stop) // 2} for r in ranges]
    return [*itertools.product(*edges), *([rng.randrange(r.start, r.stop) for r in ranges] for _ in range(CYCLES))]


def simulate(case, rows, flush=40):
    """The module's outputs for each row of operands, taken at the latency that latency.vh states."""
    numbers = [sum(value % (1 << 128) << 128 * k for k, value in enumerate(row)) for row in rows] + [0] * flush
    lines = run_bench(program(), f"+case={BENCHED.index(case)}", stdin="".join(f"{n:x}\n" for n in numbers))
    latency = lines[0][0]
    return [line[1:] for line in lines[latency : latency + len(rows)]]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_a_module_gives_the_exact_result_after_its_stated_latency(case):
    rows = operands(case)
    assert simulate(case, rows) == [case.model(*row) for row in rows]


def test_an_operand_out_of_range_is_seen_to_give_a_wrong_result():
    case = next(case for case in CASES if str(case) == "mod_add-12-12'd3329")
    assert simulate(case, [(4095, 4095)]) != [case.model(4095, 4095)]


def test_the_block_ram_returns_what_was_last_written():
    rows = [(1, address, 0, 0) for address in range(8)] + operands(RAM)
    words = {}
    for (write, address, data, read), seen in zip(rows, simulate(RAM, rows), strict=True):
        if read in words and not (write and address == read):
            assert seen == [words[read]]
        if write:
            words[address] = data


def test_every_module_of_the_library_has_a_case():
    assert {case.module for case in BENCHED} == {path.stem for path in ARITH.glob("*.v")}
