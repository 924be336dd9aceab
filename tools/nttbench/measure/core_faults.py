"""Names what is wrong with a core's wrapper, from what the harness saw on its retirement port (sim/watcher.h)."""

from nttbench.catalog.cores import Core
from nttbench.errors import Refusal
from nttbench.records import CoreFault, Reply
from nttbench.riscv.instructions import Instruction

_SPIKE_MARCHID = 5  # Spike stands in for a Chipyard simulator when the back end itself is tested.
# csrci mcountinhibit, which the runtime tries only on a counter that stands still.
_STARTS_COUNTER = {0x3200_F073: "cycle", 0x3202_7073: "instruction"}

_MESSAGES: dict[CoreFault, tuple[str, str]] = {
    "silent": (
        "the core never retired an instruction",
        "it must start at address 0 once i_rst falls, and raise o_retire",
    ),
    "lost": (
        "the core retires instructions, but none of the firmware's; the last o_retire_pc was {last}",
        "it must start at address 0, and o_retire_pc must be the byte address of the instruction that retires",
    ),
    "stalled": (
        "the core stopped retiring instructions after PC {last}",
        "it must hold each request until i_bus_ready, and take the answer in that cycle",
    ),
    "skipped": (
        "the retirement port went from PC {last}, which is no jump, to {next}",
        "o_retire must be high for one cycle for each instruction, in order, with its own address on o_retire_pc;\n"
        "  a core that can retire two in a cycle needs `retire_width = 2`",
    ),
    "mislabelled": (
        "the retirement port shows a load or store at PC {next}, where the program has none",
        "o_retire_pc, o_retire_load and o_retire_store must all be of the instruction that retires",
    ),
}


def core_fault(fault: CoreFault, last_pc: str, next_pc: str) -> Refusal:
    """The refusal of a run in which the retirement port broke one of its rules."""
    what, advice = _MESSAGES[fault]
    return Refusal("core", f"{what.format(last=last_pc, next=next_pc)}\n  {advice} (docs/own-core.md)")


def wrong_hart(core: Core, reply: Reply) -> Refusal | None:
    """The refusal of a run on a Chipyard simulator whose hart 0 is another core than the one named."""
    if not core.runs_on_users_simulator or core.spec.marchid is None:
        return None
    if reply.marchid in (core.spec.marchid, _SPIKE_MARCHID):
        return None
    return Refusal(
        "core",
        f"hart 0 of the simulator is no {core.name}: its marchid is {reply.marchid}, not {core.spec.marchid}\n"
        f"  nttbench runs on hart 0 alone, so build a configuration that has a {core.name} there",
    )


def still_counter(which: str) -> Refusal:
    """The refusal of a core whose "cycle" or "instruction" counter does not count."""
    return Refusal(
        "clocks",
        f"the core's {which} counter stands still\n"
        '  set `counters` in core.toml to those that the core has, or to "soc" (docs/own-core.md)',
    )


def missing_csr(instruction: Instruction) -> Refusal:
    """The refusal of a core that traps on a CSR instruction of the runtime."""
    if instruction.encoding in _STARTS_COUNTER:
        return still_counter(_STARTS_COUNTER[instruction.encoding])
    return Refusal(
        "core",
        f"the core traps on the firmware's own `{instruction.text}`\n"
        '  set `counters` and `traps` in core.toml to what it has; "soc" and "pin" need no CSR (docs/own-core.md)',
    )
