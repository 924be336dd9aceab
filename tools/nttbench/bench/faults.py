"""Names what went wrong in a run that did not end cleanly, or that damaged its surroundings."""

from nttbench.bench.core_faults import core_fault, missing_csr
from nttbench.errors import Refusal
from nttbench.image.block import GUARD_BYTES, Reply, read_reply
from nttbench.image.instructions import BRANCHES, LOADS, STORES
from nttbench.image.listing import Instruction, parse_listing
from nttbench.records import Image, Job, Request, Run, Stop

_TIMER_INTERRUPT = 0x8000_0007
_STORE_FAULT = 7
_CAUSES = {
    0: "misaligned jump",
    1: "jump outside the memory",
    2: "illegal instruction",
    3: "breakpoint",
    4: "misaligned load",
    5: "load outside the memory",
    6: "misaligned store",
    _STORE_FAULT: "store outside the memory",
    11: "environment call",
}
_REGISTERS = {2: "sp", 3: "gp", 4: "tp", 8: "s0", 9: "s1", **{16 + k: f"s{k}" for k in range(2, 12)}}
_STACK_REACH = 1 << 24  # A write this far below the stack is taken for its overflow.


def check_run(job: Job, image: Image, name: str, request: Request, run: Run) -> None:
    fault = _stop_fault(job, image, request, run.stop) or _record_fault(job, image, request, run.record)
    if fault:
        first, *rest = fault.message.split("\n")
        about_input = f" (input {name})" if fault.cause not in ("core", "simulator") else ""
        raise Refusal(fault.cause, "\n".join([first + about_input, *rest]))


def _stop_fault(job: Job, image: Image, request: Request, stop: Stop) -> Refusal | None:
    match stop.reason:
        case "halt":
            return None
        case "limit":
            return _limit(image, request, stop.pc, job.core.accel)
        case "trap":
            instruction = _instruction(image, stop.pc)
            return _trap(_cause_from(instruction), image, stop.pc or 0)
        case "stray-write":
            return _stray_write(job, image, stop.address, stop.pc)
        case "dma-write":
            return _stray_write(job, image, stop.address, None, "the DMA engine")
        case "dma-read":
            return Refusal("trap", f"the DMA engine read outside the memory, from {stop.address:#010x}")
        case "dma-late":
            return Refusal(
                "stray-write",
                "the DMA engine was still at work after the kernel had returned\n"
                "  end with accel_store() of accel.h, which waits for it",
            )
        case "bad-address":
            instruction = _instruction(image, stop.pc)
            cause = _CAUSES[5] if instruction and instruction.mnemonic in LOADS else "jump outside the code"
            return _trap(f"{cause}, to {stop.address:#010x},", image, stop.pc or 0)
        case fault:
            return core_fault(fault, image.locate(stop.pc or 0), image.locate(stop.address))


def _record_fault(job: Job, image: Image, request: Request, record: bytes) -> Refusal | None:
    if len(record) != len(image.record) or not read_reply(record).complete:
        return Refusal(
            "simulator",
            f"the firmware's end marker is missing, in {len(record):,} of {len(image.record):,} bytes\n"
            "  the simulator was stopped or its output was cut, whatever status it gave",
        )
    reply = read_reply(record)
    if reply.deepest_write and reply.deepest_write < image.stack.start:
        return _stray_write(job, image, reply.deepest_write, None)
    if reply.stray_write:
        return _stray_write(job, image, reply.stray_write, None)
    if reply.trapped:
        return _caught_trap(job, image, request, reply)
    changed = [name for bit, name in _REGISTERS.items() if reply.changed_registers >> bit & 1]
    changed += [f"f{name}" for bit, name in _REGISTERS.items() if reply.changed_float_registers >> bit & 1]
    if changed:
        return Refusal(
            "register",
            f"the kernel changed {', '.join(changed)}, which it must keep\n  save and restore what it uses",
        )
    if reply.calls_differ_at:
        return Refusal("wrong-result", "a second call with the same input gave another output")
    return None


def _caught_trap(job: Job, image: Image, request: Request, reply: Reply) -> Refusal:
    code = reply.trap_cause
    if code == _TIMER_INTERRUPT:
        return _limit(image, request, reply.trap_pc)
    if code == _STORE_FAULT:
        return _stray_write(job, image, reply.trap_value, reply.trap_pc)
    return _trap(_CAUSES.get(code, f"cause {code}"), image, reply.trap_pc)


def _cause_from(instruction: Instruction | None) -> str:
    """A trap pin gives no cause, but each sort of instruction can trap for only one."""
    name = instruction.mnemonic if instruction else ""
    causes = {0: BRANCHES | {"jal", "jalr"}, 3: {"ebreak"}, 4: LOADS, 6: STORES, 11: {"ecall"}}
    return _CAUSES[next((code for code, names in causes.items() if name in names), 2)]


def _trap(cause: str, image: Image, pc: int) -> Refusal:
    instruction = _instruction(image, pc)
    if instruction and instruction.mnemonic.startswith(("csr", "rd")) and image.stack.end <= pc < image.code.start:
        return missing_csr(instruction.text)
    shown = f"\n  {instruction.text}" if instruction else ""
    return Refusal("trap", f"trap: {cause} at PC {image.locate(pc)}{shown}")


def _limit(image: Image, request: Request, pc: int | None, accel: str | None = None) -> Refusal:
    where = "" if pc is None else f"; the last PC was {image.locate(pc)}"
    waiting = f"  the core waits for ever if {accel} does not answer (docs/own-accelerator.md)\n" if accel else ""
    return Refusal(
        "cycle-limit",
        f"no return within the cycle limit of {request.max_cycles:,}{where}\n{waiting}"
        "  if the kernel does need more, raise --max-cycles",
    )


def _stray_write(job: Job, image: Image, address: int, pc: int | None, who: str = "the kernel") -> Refusal:
    where = "" if pc is None else f" at PC {image.locate(pc)}"
    if 0 < image.stack.start - address <= _STACK_REACH:
        return Refusal(
            "stack-overflow",
            f"stack overflow{where}: a write below the {len(image.stack):,} bytes of stack\n"
            "  a kernel must lower sp before it writes; if it needs more, raise `stack_limit` in kernel.toml",
        )
    element = job.op.contract.element
    size = element.size
    name, array = min(image.arrays.items(), key=lambda item: max(item[1].start - address, address - item[1].end))
    hint = ""
    if 0 <= address - image.stack.end < GUARD_BYTES:
        target = "above its own stack frame"
    elif address >= array.start - GUARD_BYTES and address - array.end < _STACK_REACH:
        side = "past the end" if address >= array.end else "before the start"
        target = f"{side} of the array, to {name}[{(address - array.start) // size}]"
        hint = f"\n  it holds {len(array) // size} {element}; for another type, set `element` in kernel.toml"
    else:
        target = f"outside its arrays, stack and variables, to {image.locate(address)}"
    return Refusal("stray-write", f"{who} wrote {target}{',' * bool(where)}{where}{hint}")


def _instruction(image: Image, pc: int | None) -> Instruction | None:
    return parse_listing(image.listing.read_text()).get(pc or 0)
