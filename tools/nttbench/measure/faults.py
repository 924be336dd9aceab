"""Names what went wrong in a run that did not end cleanly, or that damaged its surroundings."""

from collections.abc import Sequence

from nttbench.catalog.cores import MAX_CYCLES
from nttbench.errors import Refusal
from nttbench.image import access
from nttbench.image.block import GUARD_BYTES
from nttbench.image.objdump import parse_listing
from nttbench.measure.core_faults import core_fault, missing_csr, wrong_hart
from nttbench.measure.replay import misaligned_address
from nttbench.measure.whole.stops import stop_at
from nttbench.records import Image, Job, Reply, Request, Run, Stop, is_ring_job
from nttbench.riscv.instructions import BRANCHES, LOADS, STORES, Instruction

_TIMER_INTERRUPT = 0x8000_0007
_MISALIGNED_LOAD, _LOAD_FAULT, _MISALIGNED_STORE, _STORE_FAULT = range(4, 8)
_CAUSES = {
    0: "misaligned jump",
    1: "jump outside the memory",
    2: "illegal instruction",
    3: "breakpoint",
    _MISALIGNED_LOAD: "misaligned load",
    _LOAD_FAULT: "load outside the memory",
    _MISALIGNED_STORE: "misaligned store",
    _STORE_FAULT: "store outside the memory",
    11: "environment call",
}
_REGISTERS = {2: "sp", 3: "gp", 4: "tp", 8: "s0", 9: "s1", **{16 + k: f"s{k}" for k in range(2, 12)}}
_STACK_REACH = 1 << 24  # A write this far below the stack is taken for its overflow.


def check_run(job: Job, image: Image, names: Sequence[str], request: Request, run: Run) -> Reply:
    """The reply of a run that ended cleanly. `names` are those of its inputs."""
    if fault := _stop_fault(job, image, request, run.stop):
        raise _about_input(fault, names, run)
    if not run.reply:
        raise Refusal(
            "simulator",
            "the firmware's end marker is missing\n"
            "  the simulator was stopped or its output was cut, whatever status it gave",
        )
    if fault := wrong_hart(job.core, run.reply) or _reply_fault(job, image, request, run.reply):
        raise _about_input(fault, names, run)
    longest = max(run.reply.cycles, run.reply.first_cycles) - run.reply.empty_cycles
    if run.windows is None and longest > request.max_cycles:  # Only a trace lets a back end stop each call in time.
        raise _about_input(_limit(image, request, None), names, run)
    return run.reply


def _about_input(fault: Refusal, names: Sequence[str], run: Run) -> Refusal:
    """Adds the input of the call that did not return cleanly, or every input if the fault showed only after them."""
    if fault.cause == "core":
        return fault
    first, *rest = fault.message.split("\n")
    before_any_call = not run.reply.is_set_up if run.reply else run.windows == () and not any(run.by_function)
    if before_any_call:
        return Refusal(fault.cause, "\n".join([f"{first} (in set-up)", *rest]))
    suspects = names
    if run.reply:
        suspects = names[run.reply.calls :][:1] or names
    elif run.windows is not None:
        suspects = names[len(run.windows) :][:1] or names
    return Refusal(fault.cause, "\n".join([f"{first} (input {' or '.join(suspects)})", *rest]))


def _stop_fault(job: Job, image: Image, request: Request, stop: Stop) -> Refusal | None:
    match stop.reason:
        case "halt":
            return None
        case "limit":
            return _limit(image, request, stop.pc, job.system.accel_name)
        case "trap":
            code = _cause_from(_instruction(image, stop.pc))
            misaligned = code in (_MISALIGNED_LOAD, _MISALIGNED_STORE)
            address = misaligned_address(image, request, stop.pc or 0) if misaligned else None
            return _trap(_CAUSES[code], image, stop.pc or 0, address)
        case "stray-read":
            return _stray_read(image, stop.address, stop.pc)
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
            cause = _CAUSES[_LOAD_FAULT] if instruction and instruction.mnemonic in LOADS else "jump outside the code"
            return _trap(cause, image, stop.pc or 0, stop.address)
        case fault:
            return core_fault(fault, image.locate(stop.pc or 0), image.locate(stop.address))


def _reply_fault(job: Job, image: Image, request: Request, reply: Reply) -> Refusal | None:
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
    return None


def _caught_trap(job: Job, image: Image, request: Request, reply: Reply) -> Refusal:
    code = reply.trap_cause
    if code == _TIMER_INTERRUPT:
        return _limit(image, request, reply.trap_pc)
    if code == _STORE_FAULT:
        return _stray_write(job, image, reply.trap_value, reply.trap_pc)
    if code == _LOAD_FAULT and any(reply.trap_value in span for span in access.hidden(image, in_call=False)):
        return _stray_read(image, reply.trap_value, reply.trap_pc)
    address = reply.trap_value if code in (_MISALIGNED_LOAD, _LOAD_FAULT, _MISALIGNED_STORE) else 0
    return _trap(_CAUSES.get(code, f"cause {code}"), image, reply.trap_pc, address or None)


def _cause_from(instruction: Instruction | None) -> int:
    """The cause of a trap at this instruction. A trap pin gives none, but each sort can trap for only one."""
    name = instruction.mnemonic if instruction else ""
    causes = {
        0: BRANCHES | {"jal", "jalr"},
        3: {"ebreak"},
        _MISALIGNED_LOAD: LOADS,
        _MISALIGNED_STORE: STORES,
        11: {"ecall"},
    }
    return next((code for code, names in causes.items() if name in names), 2)


def _trap(cause: str, image: Image, pc: int, address: int | None) -> Refusal:
    if stop := stop_at(image, pc):
        return stop
    instruction = _instruction(image, pc)
    if instruction and instruction.mnemonic.startswith(("csr", "rd")) and pc < image.code.start:
        return missing_csr(instruction)
    target = "" if address is None else f"; the address is {_data_place(image, address)}"
    shown = f"\n  {instruction.text}" if instruction else ""
    return Refusal("trap", f"trap: {cause} at PC {image.locate(pc)}{target}{shown}")


def _data_place(image: Image, address: int) -> str:
    for name, array in image.arrays.items():
        if address in array:
            return f"{address:#010x} (byte {address - array.start} of {name})"
    if address in image.stack:
        return f"{address:#010x} (the stack)"
    return image.locate(address) if address in image.ram else f"{address:#010x}"


def _stray_read(image: Image, address: int, pc: int | None) -> Refusal:
    return Refusal(
        "stray-read",
        f"the kernel read an input that is not its own, from {address:#010x}, at PC {image.locate(pc or 0)}\n"
        "  a call finds its input through its arguments alone, and set-up code gets none;\n"
        "  a loop that loads ahead may pass its array or table by up to 256 bytes",
    )


def _limit(image: Image, request: Request, pc: int | None, accel: str | None = None) -> Refusal:
    where = "" if pc is None else f"; the last PC was {image.locate(pc)}"
    waiting = f"  the core waits for ever if {accel} does not answer (docs/own-accelerator.md)\n" if accel else ""
    advice = "if the kernel does need more, raise --max-cycles"
    if request.max_cycles == MAX_CYCLES:
        advice = "no longer call can be measured, as the firmware keeps 32 bits of each counter"
    return Refusal(
        "cycle-limit", f"no return within the cycle limit of {request.max_cycles:,}{where}\n{waiting}  {advice}"
    )


def _stray_write(job: Job, image: Image, address: int, pc: int | None, who: str = "the kernel") -> Refusal:
    where = "" if pc is None else f", at PC {image.locate(pc)}"
    if 0 < image.stack.start - address <= _STACK_REACH:
        return Refusal(
            "stack-overflow",
            f"stack overflow{where}: a write below the {len(image.stack):,} bytes of stack\n"
            "  a kernel must lower sp before it writes; if it needs more, raise --stack-limit or `stack_limit`",
        )
    name, array = min(image.arrays.items(), key=lambda item: max(item[1].start - address, address - item[1].end))
    element, hint = job.workload.buffer(name).element, ""
    size = element.size
    if 0 <= address - image.stack.end < GUARD_BYTES:
        target = "above its own stack frame"
    elif any(address in span for span in image.arrays.values()):
        target = f"to {name} in its set-up code, which gets no input"
    elif address >= array.start - GUARD_BYTES and address - array.end < _STACK_REACH:
        side = "past the end" if address >= array.end else "before the start"
        target = f"{side} of the array, to {name}[{(address - array.start) // size}]"
        hint = f"\n  it holds {len(array) // size} {element}{_how_to_resize(job)}"
    elif image.variables and image.statics.start <= address < image.block.start:
        variable = min(image.variables, key=lambda span: max(span.start - address, address + 1 - span.end))
        side = "before the start" if address < variable.start else "past the end"
        target = f"{side} of {image.symbol_at(min(max(address, variable.start), variable.end - 1))[1]}"
    else:
        target = f"outside its arrays, stack and variables, to {image.locate(address)}"
    return Refusal("stray-write", f"{who} wrote {target}{where}{hint}")


def _how_to_resize(job: Job) -> str:
    if not is_ring_job(job):
        return f", as in {job.kernel.scheme}; is the code built for another parameter set?"
    keys = "size or type, set `shape`, `cache` or `element`" if job.op.shape else "type, set `element`"
    return f"; for another {keys} in kernel.toml"


def _instruction(image: Image, pc: int | None) -> Instruction | None:
    return parse_listing(image.listing.read_text(), image.isa.xlen).get(pc or 0)
