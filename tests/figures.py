"""Invented measurements, for the tests of tables and reports."""

import csv
import io

from nttbench.report.study.area_time import Fpga
from nttbench.report.study.baseline import find_baseline
from nttbench.report.study.entries import merge
from nttbench.report.study.metrics import METRICS
from nttbench.report.tables.pivot import tables
from nttbench.report.text.formats import write
from nttbench.results import Measurement, Results, Setup, Synthesis, WholeScheme, save_results

GCC = "riscv64-unknown-elf-gcc (12.2.0-14) 12.2.0"
CLANG = "Debian clang version 14.0.6, with the libraries of GCC 12.2.0"


def measured(kernel="s/ref", cycles=1000, *, core="small", op="ntt", level="-O2", cflags=(), **fields):
    """Keywords that name a field of Setup go there."""
    setup = {"isa": "rv32im", "compiler": GCC, "memory": "RAM", "wait_states": 1, "rtl": "v1"}
    setup |= {name: fields.pop(name) for name in [*fields] if name in Setup.model_fields}
    setup.setdefault("flags", (f"-march={setup['isa']}", "-mabi=ilp32", level, "-ffreestanding", *cflags))
    sizes = {"instret": 200, "code_bytes": 100, "table_bytes": 50, "stack_bytes": 16, "input": "random-1"}
    sizes |= {"static_bytes": 0, "array_bytes": 0}
    return Measurement(kernel=kernel, op=op, core=core, cycles=cycles, setup=Setup(**setup), **sizes | fields)


def synthesised(core="small", **fields):
    usual = {"family": "ecp5", "luts": 1000, "flip_flops": 500, "dsps": 0, "block_rams": 0, "block_ram_bytes": 2048}
    return Synthesis(core=core, **usual | {"fmax_mhz": 50, "tools": "Yosys 0.1", "rtl": "v1"} | fields)


def in_gates(core="small", gates=30_000, **fields):
    nothing = {"luts": 0, "block_ram_bytes": 0, "fmax_mhz": None, "sram_bits": 0}
    return synthesised(core, family="asic", gate_equivalents=gates, estimate=True, **nothing | fields)


def results(*records):
    kinds = {"measurements": "Measurement", "failures": "Failure", "syntheses": "Synthesis"}
    return Results(**{name: [r for r in records if type(r).__name__ == kind] for name, kind in kinds.items()})


def study(*records):
    return merge([("a.json", results(*records))])


def saved(path, *records):
    save_results(results(*records), path)
    return path


def made(found, metric="cycles", baseline=None, best=False, style="terminal", **fpga):
    return tables(
        found, METRICS[metric], Fpga(found.syntheses, **fpga), None if best else find_baseline(found, baseline), style
    )


def text(*records, style="terminal", **options):
    return write(made(study(*records), style=style, **options), style)


def parsed(csv_text):
    return list(csv.DictReader(io.StringIO(csv_text)))


def rows(*records, **options):
    """The first table, as a dictionary for each row."""
    return parsed(text(*records, style="csv", **options))


def whole(kernel="kem/ref", ntt="r/ref", ntt_cycles=200_000, *, op="encaps", own="r/ref", facts=(), **fields):
    """A whole scheme that spends 800,000 cycles outside its transform. `facts` are further fields of `whole`."""
    spent = {"keccak": 600_000, "ntt": ntt_cycles, "products": 100_000, "sampling": 60_000, "rest": 40_000}
    record = WholeScheme(**{"own_ntt": own, "breakdown": spent, "heap_bytes": 0} | dict(facts))
    usual = {"cycles": 800_000 + ntt_cycles, "clock": "markers", "checked": {"small": ("random-1", "random-2")}}
    if ntt and "/" not in ntt:
        usual["accel"] = ntt
    return measured(kernel, op=op, ntt=ntt, whole=record, **usual | fields)
