"""The counts of a run, by two clocks that must agree."""

from nttbench.errors import Refusal
from nttbench.measure.core_faults import still_counter
from nttbench.records import Count, Job, Reply, Run

_WORD = 1 << 32
_CALL_AND_RETURN = 2


def count_calls(job: Job, run: Run, reply: Reply, counts_cycles: bool) -> tuple[Count, ...]:
    """One count for each call, in order: the markers' if there are any, else the counters'."""
    readings = [(reply.first_cycles, reply.first_instret), (reply.cycles, reply.instret)][-reply.calls :]
    if not reply.empty_instret or (counts_cycles and not reply.empty_cycles):
        raise still_counter("cycle" if reply.empty_instret else "instruction")
    counted = tuple(Count((c - reply.empty_cycles) % _WORD, (i - reply.empty_instret) % _WORD) for c, i in readings)
    if run.windows is None:
        if any(not _CALL_AND_RETURN <= count.instret < _WORD - reply.empty_instret for count in counted):
            raise Refusal("clocks", "the core's counters went backwards during the call")
        return counted
    if len(run.windows) != len(counted):
        raise Refusal(
            "clocks",
            "the core ran the call, but its retirement port never showed the PC markers\n"
            "  o_retire_pc must be the address of the instruction that retires (docs/own-core.md)",
        )
    for window, count, hold_up in zip(run.windows, counted, run.hold_ups, strict=True):
        apart = (window.cycles + hold_up - count.cycles) % _WORD
        if min(apart, _WORD - apart) > job.core.spec.clock_tolerance or window.instret % _WORD != count.instret:
            raise Refusal(
                "clocks",
                f"the two clocks disagree: the PC markers give {window.cycles:,} cycles and {window.instret:,} "
                f"instructions, the core's counters {count.cycles:,} and {count.instret:,}\n"
                "  for a core of your own, see `counters` and `clock_tolerance` in docs/own-core.md",
            )
    return run.windows
