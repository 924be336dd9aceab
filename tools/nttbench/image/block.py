"""The block of memory that host and firmware share (firmware/runtime/block.S), and the header that tells
the runtime about it and about the call."""

import struct
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields

from nttbench.catalog.accels import SOCKET_ADDRESS
from nttbench.catalog.kernels.kernel import Argument, Op
from nttbench.image.access import PMP_ENTRIES, pmp_entries
from nttbench.records import Image, Job, Reply, Request, Run, Span, Stop
from nttbench.workloads.workload import Buffer

HEADER_BYTES = 128
GUARD_BYTES = 64
TAIL_GUARD_BYTES = 1024
END_MARKER = 0x454E4F44  # "DONE"
PAINT = b"\xa5"
_WIDEST_REGISTER = 8
_WITH_PREPARE = "__nttbench_prepare_and_call"


@dataclass(frozen=True)
class Platform:
    """What the back end tells the firmware, so that one image runs on several.

    The firmware ends by writing 1 to `halt_address`. Unless it is 0, the record is first copied to
    `uncached_offset` from its place. Unless it is 0, `timer_ticks` is written to `timer_address`. With `protect`, the
    core's physical memory protection checks the kernel's loads and stores.
    """

    halt_address: int
    uncached_offset: int = 0
    timer_address: int = 0
    timer_ticks: int = 0
    protect: bool = False


_REQUEST_FIELDS = ["calls", "inspect", *(field.name for field in fields(Platform))]
_REPLY_FIELDS = [field.name for field in fields(Reply)]
# The request ends with the PMP entries: a byte of permissions for each, twice, and then a word for each bound.
_PMP_IN_SETUP = HEADER_BYTES - 6 * PMP_ENTRIES
_PMP_IN_CALL = _PMP_IN_SETUP + PMP_ENTRIES
_PMP_BOUNDS = _PMP_IN_CALL + PMP_ENTRIES


def filled_block(image: Image, request: Request, platform: Platform) -> bytes:
    """The bytes to lay over `image.block` before a run."""
    block = bytearray(PAINT * len(image.block))

    def put(address: int, data: bytes) -> None:
        block[address - image.block.start : address - image.block.start + len(data)] = data

    words = (request.calls, request.inspect, *astuple(platform))
    header = struct.pack(f"<{len(words)}I", *(word % (1 << 32) for word in words))
    put(image.block.start, header.ljust(_PMP_IN_SETUP, b"\0") + pmp_entries(image, _counter_readings(image)))
    put(image.reply, bytes(HEADER_BYTES))
    for operands, spans in zip(request.inputs, filter(None, (image.arrays, image.spares)), strict=False):
        for name, data in array_contents(image, operands).items():
            put(spans[name].start, data)
    return bytes(block)


def array_contents(image: Image, operands: bytes) -> dict[str, bytes]:
    """What each array holds as a call begins."""
    contents = {name: PAINT * len(array) for name, array in image.arrays.items()}
    for name in image.inputs:
        size = len(image.arrays[name])
        contents[name], operands = operands[:size], operands[size:]
    return contents


def decoded_run(image: Image, request: Request, stop: Stop, record: bytes) -> Run:
    """The run whose record came home as these bytes."""
    if len(record) != len(image.record):
        return Run(stop)
    reply = Reply(*struct.unpack_from(f"<{len(_REPLY_FIELDS)}I", record, image.reply - image.record.start))
    if reply.end_marker != END_MARKER:
        return Run(stop)

    def outputs(arrays: dict[str, Span]) -> bytes:
        start = image.record.start
        return b"".join(record[arrays[name].start - start : arrays[name].end - start] for name in image.outputs)

    places = (image.spares, image.arrays) if request.calls == 2 and image.spares else (image.arrays,)
    return Run(stop, reply, tuple(map(outputs, places)))


def _counter_readings(image: Image) -> Span:
    """The two words of the reply that the driver writes inside the window."""
    start = image.reply + 4 * _REPLY_FIELDS.index("cycles")
    return Span(start, start + 8)


def job_header(job: Job, has_spares: bool) -> str:
    """The text of nttbench-job.h."""
    spec, op, buffers = job.core.spec, job.op, job.workload.buffers
    entry, args = timed_call(op)
    macros: dict[str, object] = {
        "KERNEL": f'"{entry}"',
        "ARRAYS": ", ".join(buffer.name for buffer in buffers),
        "HAS_SPARES": int(has_spares),
        "OUTPUT_BYTES": sum(GUARD_BYTES + _padded(buffer) for buffer in buffers if buffer.is_output),
        "HEADER_BYTES": HEADER_BYTES,
        "GUARD_BYTES": GUARD_BYTES,
        "TAIL_GUARD_BYTES": TAIL_GUARD_BYTES,
        "END_MARKER": hex(END_MARKER),
        f"COUNTERS_{spec.counters.upper()}": 1,
        f"TRAPS_{spec.traps.upper()}": 1,
        "MONITOR_ADDRESS": hex(spec.monitor_address),
        "MANY_HARTS": int(job.core.runs_on_users_simulator),
        "PMP_ENTRIES": PMP_ENTRIES,
        "REQUEST_PMP_IN_SETUP": _PMP_IN_SETUP,
        "REQUEST_PMP_IN_CALL": _PMP_IN_CALL,
        "REQUEST_PMP_BOUNDS": _PMP_BOUNDS,
        "HANDLER_ALIGNMENT": job.core.handler_alignment,
        "DRAIN_TURNS": job.core.drain_turns,
        "READING_IS_MARKER": int(job.core.reading_is_marker),
        "HAS_VECTORS": int(job.isa.has_vectors),
    }
    if job.accel:
        macros["ACCEL_CYCLES_ADDRESS"] = hex(SOCKET_ADDRESS)
    if job.kernel.setup:
        macros["SETUP"] = f'"{job.kernel.setup}"'
    for prefix, names in (("REQUEST", _REQUEST_FIELDS), ("REPLY", _REPLY_FIELDS)):
        macros |= {f"{prefix}_{name.upper()}": 4 * index for index, name in enumerate(names)}
    if op.prepare:
        macros |= {"PREPARE": f'"{op.prepare.symbol}"', "PRODUCT": f'"{op.symbol}"'}
    lines = [
        *(f"#define {name} {value}" for name, value in macros.items()),
        *(f".set .Lbytes_{buffer.name}, {_padded(buffer)}" for buffer in buffers),
        *_loading("load_arguments", args),
    ]
    if op.prepare:
        lines += _loading("load_arguments_of_prepare", op.passed(op.prepare.args))
        lines += _loading("load_arguments_of_product", op.passed(op.args))
    return "\n".join(lines) + "\n"


def timed_call(op: Op) -> tuple[str, tuple[Argument, ...]]:
    """The function that the driver calls, and its arguments."""
    return (_WITH_PREPARE, ()) if op.prepare else (op.entry, op.passed(op.args))


def _padded(buffer: Buffer) -> int:
    """The bytes that a buffer takes in the block. The driver moves them a register at a time."""
    return buffer.size + -buffer.size % _WIDEST_REGISTER


def _loading(name: str, args: Sequence[Argument]) -> list[str]:
    """The lines of a macro that loads these arguments."""
    return [f".macro {name}", *(f"    {_load(f'a{index}', arg)}" for index, arg in enumerate(args)), ".endm"]


def _load(register: str, arg: str | int) -> str:
    if isinstance(arg, int):
        return f"li {register}, {(arg + (1 << 31)) % (1 << 32) - (1 << 31)}"  # The ABI sign-extends 32 bits.
    if not arg.startswith("&"):
        return f"lla {register}, __nttbench_{arg}"
    symbol, _, offset = arg[1:].partition("+")
    return f'lla {register}, "{symbol.strip()}" + {int(offset or 0)}'  # In quotes, no macro can take its place.
