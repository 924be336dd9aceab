"""Proves the file that `nttbench export` is about to write."""

from collections.abc import Mapping
from dataclasses import replace

from nttbench.catalog.cores import builtin_cores
from nttbench.catalog.kernels.ring import RingKernel, RingOp
from nttbench.cli.console import say
from nttbench.errors import Refusal, Refuted
from nttbench.files import scratch_dir
from nttbench.measure.proof import Unproved
from nttbench.prove.claim import Proved
from nttbench.records import Job
from nttbench.riscv.isa import Isa
from nttbench.sweep.proofs import prove_jobs
from nttbench.wording import plural


def prove_export(kernel: RingKernel, isa: Isa, seconds: int, source: str, ops: Mapping[str, RingOp]) -> dict[str, str]:
    """Gives a sentence on each function of the source that is proved. Refuses a wrong one."""
    say(f"Proving {plural(len(ops), 'function')}, each for up to {seconds} s; --no-prove leaves that out.")
    sentences = {}
    for symbol, proof in proofs_of(kernel, isa, seconds, source, ops).items():
        apart = ", in arrays that do not overlap" if ops[symbol].contract.operands > 1 else ""
        sentences[symbol] = (
            f"nttbench has proved this file's machine code for {isa} right for every such input"
            f"{apart}. The output lies in {proof.output}."
        )
    return sentences


def proofs_of(kernel: RingKernel, isa: Isa, seconds: int, source: str, ops: Mapping[str, RingOp]) -> dict[str, Proved]:
    """Assembles and links the source, and gives the proofs that succeed, by symbol. Refuses a wrong function."""
    model = next(core for core in builtin_cores().values() if core.takes_any_extension and core.isa.xlen == isa.xlen)
    core = replace(model, isa=isa)
    with scratch_dir() as folder:
        path = folder / "export.S"
        path.write_text(source, encoding="utf-8")
        written = replace(kernel, sources=(path,), generator=None, tables=(), defines=(), flags=(), setup=None)
        jobs = [Job(written, replace(op, symbol=symbol), core) for symbol, op in ops.items()]
        outcomes = sorted(prove_jobs(jobs, seconds, None, lambda *_: None))
    proofs = {}
    for index, outcome in outcomes:
        symbol = jobs[index].op.symbol
        match outcome:
            case Proved():
                say(f"{symbol}: proved")
                proofs[symbol] = outcome
            case Unproved():
                say(f"{symbol}: not proved: {outcome}")
            case Refuted():
                raise Refusal(outcome.cause, f"nothing is written, as {symbol} is wrong: {outcome}")
    return proofs
