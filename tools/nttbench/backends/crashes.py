"""Says what happened to a simulator, or to Verilator, that ended before its work was done, and what to try."""

import re
import signal

from nttbench.errors import Refusal
from nttbench.toolchain.process import Completed, ending, excerpt

_FAULTS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGFPE)
_OUT_OF_MEMORY = "the system ends a program so when memory runs out; try fewer jobs at once, with -j 1"
_OTHER_CODE = 'try verilator_flags = ["--expand-limit", "1024"] in core.toml, or a newer Verilator'
# The `verilator` command is a script, which tells how the program behind it ended only in these words.
_SCRIPT_SAYS = re.compile(r"^%Error: Verilator (?:(internal fault)|(aborted)|threw signal (\d+))", re.MULTILINE)
_COMPILER_KILLED = "Killed signal terminated program"
_LAST_LINES = 12


def simulator_crash(status: int, output: str) -> Refusal:
    """The refusal of a run whose simulator left no record. `output` is all that it printed."""
    advice = ""
    if -status in _FAULTS:
        advice = (
            "\n  the fault is in the code that Verilator wrote, or in the design's own C++, and not in the kernel"
            f"\n  {_OTHER_CODE}; a very large design may need `ulimit -s unlimited`"
        )
    elif -status == signal.SIGABRT:
        advice = "\n  $stop, $error and $fatal in the RTL end a simulator so, as does logic that never settles"
    elif -status == signal.SIGKILL:
        advice = f"\n  {_OUT_OF_MEMORY}"
    return Refusal("simulator", f"the simulator {ending(status)} and left no record{_last_words(output)}{advice}")


def build_crash(done: Completed, program: str) -> Refusal | None:
    """The refusal of a build in which a tool crashed or was killed. A design that it only rejects gives None."""
    said = _SCRIPT_SAYS.search(done.stderr)
    before = done.stderr[: said.start()] if said else done.stderr
    if done.returncode < 0:
        how = ending(done.returncode)
    elif _COMPILER_KILLED in done.stderr:
        program, how = "the C++ compiler", ending(-signal.SIGKILL)
    elif not said:
        return None
    elif said[1]:
        how = "crashed with SIGSEGV, SIGFPE or SIGILL"
    else:
        how = ending(-signal.SIGABRT if said[2] else -(int(said[3]) % 128))
    advice = _OUT_OF_MEMORY if how == ending(-signal.SIGKILL) else _OTHER_CODE
    return Refusal("simulator", f"the simulator does not build: {program} {how}{_last_words(before)}\n  {advice}")


def _last_words(output: str) -> str:
    lines = output.strip().splitlines()[-_LAST_LINES:]
    if not lines:
        return "\n  it printed nothing"
    return "\n  its last output:" + excerpt("\n".join(lines)).replace("\n", "\n  ")
