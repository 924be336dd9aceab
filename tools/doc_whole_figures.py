"""Makes the tables and sentences of the README and docs/ about whole schemes, as doc_figures.py does for the rings."""

import functools

from doc_text import MAIN_CORE, RESULTS, WHOLE_SCHEMES, core_name, cycles_of, paragraph, peer_link, table
from nttbench import Measurement, load_results
from nttbench.report.study.entries import load_study, select
from nttbench.report.tables.swaps import swap_tables
from nttbench.report.text.formats import markdown

PEERS = RESULTS / "peers" / "whole-schemes.json"
OPS = {"ml-kem-768": ("keygen", "encaps", "decaps"), "ml-dsa-44": ("keygen", "sign", "verify")}
CORES_WITH_PEERS = (MAIN_CORE, "vexriscv", "ibex-maxperf")


def highlight() -> str:
    """The README's list: what a faster transform saves ML-KEM-768, and the tuned schemes against the best peers."""
    ops = OPS["ml-kem-768"]
    savings = [
        1 - cycles_of(_ours("ml-kem-768/ref", op, ntt="ml-kem/fast")) / _cycles("ml-kem-768/ref", op) for op in ops
    ]
    keccak = [_keccak_share(_ours("ml-kem-768/ref", op)) for op in ops]
    ratios = [_cycles(f"{scheme}/fast", op) / cycles_of(_best_peer(scheme, op)) for scheme in OPS for op in OPS[scheme]]
    return paragraph(
        f"- In [the whole of ML-KEM-768](docs/whole-schemes.md#figures) on `{MAIN_CORE}`, the `fast` NTT saves only",
        f"  {_span(savings)} of `ref`, as Keccak takes {_span(keccak)}. With all parts tuned, ML-KEM-768 and ML-DSA-44",
        f"  take {min(ratios):.2f} to {max(ratios):.2f} times the cycles of mlkem-native's and mldsa-native's C.",
    )


def swaps() -> str:
    """What each transform saves, as the report shows it."""
    (found,) = swap_tables(select(load_study([WHOLE_SCHEMES]), cores=[MAIN_CORE]))
    return f"\n{markdown(found)}\n"


def against_peers() -> str:
    """The `fast` schemes beside the best C that was measured on each core."""
    rows, peers = [], []
    for scheme, ops in OPS.items():
        for op in ops:
            row = [f"`{scheme}` `{op}`"]
            for core in CORES_WITH_PEERS:
                ours, peer = _cycles(f"{scheme}/fast", op, core), _best_peer(scheme, op, core)
                row += [f"{ours:,}", f"{cycles_of(peer):,} (`{_level(peer)}`)"]
                peers.append(peer_link(peer))
            rows.append(row)
    header = ["Op", *(heading for core in CORES_WITH_PEERS for heading in (f"`{core}`", "Best peer"))]
    return table(header, rows) + paragraph(f"The best peers are {' and '.join(dict.fromkeys(peers))}.")


def keccak() -> str:
    """The permutation on each core that counts cycles."""
    cores = sorted({core_name(m) for m in _measurements() if m.op == "permute" and m.cycles}, key=str.lower)
    rows = []
    for core in cores:
        plain, tuned = (_ours(f"keccak/{name}", "permute", core) for name in ("ref", "fast"))
        figures = (cycles_of(plain), cycles_of(tuned), tuned.code_bytes, tuned.stack_bytes)
        rows.append([f"`{core}`", *(f"{figure:,}" for figure in figures)])
    return table(["Core", "`ref` at `-O2`", "`fast`", "Its code", "Its stack"], rows)


@functools.cache
def _measurements() -> tuple[Measurement, ...]:
    return load_results(WHOLE_SCHEMES).measurements


@functools.cache
def _peers() -> tuple[Measurement, ...]:
    return load_results(PEERS).measurements


def _ours(kernel: str, op: str, core: str = MAIN_CORE, ntt: str | None = None) -> Measurement:
    """The measurement with this transform, or else with the kernel's own."""
    rows = (m for m in _measurements() if (m.kernel, m.op, core_name(m)) == (kernel, op, core))
    (found,) = (m for m in rows if not m.whole or m.ntt == (ntt or m.whole.own_ntt))
    return found


def _cycles(kernel: str, op: str, core: str = MAIN_CORE) -> int:
    return cycles_of(_ours(kernel, op, core))


def _best_peer(scheme: str, op: str, core: str = MAIN_CORE) -> Measurement:
    return min((m for m in _peers() if (m.kernel.partition("/")[0], m.op, m.core) == (scheme, op, core)), key=cycles_of)


def _level(measurement: Measurement) -> str:
    return next(flag for flag in measurement.setup.flags if flag.startswith("-O"))


def _keccak_share(measurement: Measurement) -> float:
    if not (measurement.whole and measurement.whole.breakdown):
        raise ValueError(f"{measurement.kernel} has no breakdown on {measurement.core}")
    return measurement.whole.breakdown.keccak / cycles_of(measurement)


def _span(shares: list[float]) -> str:
    return f"{min(shares):.0%} to {max(shares):.0%}"
