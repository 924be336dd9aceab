"""The verdict on a claim: from the cache, or from a process of its own, so that proofs run side by side."""

import pickle
import signal
import sys
from dataclasses import dataclass

from nttbench.cache import Cache
from nttbench.files import code_digest, digest, exclusive
from nttbench.prove.claim import Claim, NotProved, Verdict
from nttbench.toolchain import process
from nttbench.toolchain.process import ending


class ProverFailed(Exception):
    """The prover's process gave no verdict, as when it ran out of memory."""


@dataclass(frozen=True)
class _Attempt:
    """A verdict. `cut_at` is the time limit, if that ended the proof or the hunt."""

    verdict: Verdict
    cut_at: int | None


_ATTEMPTS = Cache("proofs", _Attempt)


def verdict_on(claim: Claim, seconds: int) -> Verdict:
    """The verdict within this much CPU time. An attempt that its limit cut short does not answer for a longer limit.

    The key is all that the prover sees, so jobs with the same bytes at the same addresses share one proof.
    """
    key = digest(claim, code_digest("prove", "riscv", "ring"))
    with exclusive(key):
        known = _ATTEMPTS.load(key)
        if known and (known.cut_at is None or seconds <= known.cut_at):
            return known.verdict
        command = [sys.executable, "-P", "-m", "nttbench.prove.worker"]
        done = process.run(command, stdin=pickle.dumps((claim, seconds)).hex())
        if done.returncode == -signal.SIGXCPU:
            verdict, spent = NotProved(claim.entry, "the time limit has passed", out_of_time=True), seconds
        elif done.returncode:
            raise ProverFailed(done.stderr.strip().rpartition("\n")[2] or f"it {ending(done.returncode)}")
        else:
            verdict, spent = pickle.loads(bytes.fromhex(done.stdout))
        was_cut = isinstance(verdict, NotProved) and (verdict.out_of_time or spent >= seconds)
        _ATTEMPTS.store(key, _Attempt(verdict, seconds if was_cut else None))
        return verdict
