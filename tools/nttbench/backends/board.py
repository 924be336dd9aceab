"""Runs an image on an FPGA board, through the boot loader in its bitstream."""

import struct
import threading
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from nttbench.backends.backend import driver_cycles, soc_setup
from nttbench.backends.loader import Answer, Command, Loader, Reason, connect
from nttbench.backends.verilate import verilator_version
from nttbench.backends.virtual_board import VIRTUAL_PORT, build_virtual_board, switched_on
from nttbench.catalog.boards import MAX_RAM_BYTES, Board
from nttbench.catalog.cores import MAX_CYCLES
from nttbench.catalog.system import System
from nttbench.errors import Refusal
from nttbench.image import access
from nttbench.image.block import Platform, array_contents, decoded_run, filled_block
from nttbench.image.elf import read_elf
from nttbench.records import Image, Request, Run, Span, Stop
from nttbench.results import board_text
from nttbench.rtl.accel import describe_accel
from nttbench.rtl.soc import identity

_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
_unanswered: dict[tuple[str, int], Refusal] = {}


class SerialBoard:
    """The back end of a real or virtual board.

    It keeps no state between runs: what the board holds is found out by checksum.
    """

    counts_cycles = True
    has_trace = False
    cache_key = None

    def __init__(self, system: System, board: Board, port: str) -> None:
        self._core, self._board, self._port = system.core, board, port
        self._identity = identity(system, board)
        self._virtual = build_virtual_board(system, board) if self._port == VIRTUAL_PORT else None
        self._simulated = False
        self.name = f"{system.core.name} on {board.name}"
        self.accel_rtl = describe_accel(system.accel) if system.accel else None

    @property
    def setup(self) -> dict[str, object]:
        return soc_setup(self._core) | {
            "simulator": verilator_version() if self._simulated else None,
            "board": board_text(self._board.name, simulated=self._simulated),
            "clock_mhz": self._board.clock_mhz,
        }

    def run(self, image: Image, request: Request) -> Run:
        spec, capacity = self._core.spec, self._board.spec.ram_bytes
        if len(image.ram) > capacity:
            raise Refusal(
                "too-large", f"the image takes {len(image.ram):,} bytes, and {self._board.name} has {capacity:,}"
            )
        platform = Platform(spec.monitor_address, spec.uncached_offset)
        # The watchdog also covers the driver. It stops short of the wrap that would falsify the counters.
        driver = driver_cycles(self._core, image)
        limit = min(request.calls * request.max_cycles + driver, MAX_CYCLES)
        with self._loader() as loader:
            visit = _Visit(loader, image)
            if spec.fetch_wait_states:
                visit.map_flash()
            # Nothing watches a board's loads, so set-up runs before any input is there. The second start would reset
            # an accelerator that set-up has prepared.
            if image.has_setup and not self.accel_rtl:
                visit.load(filled_block(image, replace(request, inputs=()), platform))
                setup = decoded_run(image, request, *visit.run(limit))
                if not setup.reply or not setup.reply.is_set_up or setup.reply.stray_write:
                    return setup
                visit.replace_request(filled_block(image, request, platform))
            else:
                visit.load(filled_block(image, request, platform))
            run = decoded_run(image, request, *visit.run(limit))
            if image.spares or not run.reply or request.calls == 1 or run.reply.calls != 1:
                return run
            visit.replace_input(request.inputs[-1])
            second = decoded_run(image, request, *visit.run(limit))
            return replace(second, outputs=(*run.outputs, *second.outputs))

    @contextmanager
    def _loader(self) -> Iterator[Loader]:
        """Connects to the board's loader.

        A real board takes one job at a time. Each run gets a virtual board of its own.
        """
        with ExitStack() as stack:
            port = self._port
            if self._virtual:
                port = stack.enter_context(switched_on(self._virtual, self._board)).port
            stack.enter_context(_turns[port])
            loader = stack.enter_context(connect(port, self._board.spec.baud))
            device = (port, Path(port).stat().st_ctime_ns)  # Another one may come to have this name.
            if device in _unanswered:
                raise _unanswered[device]
            try:
                greeting = loader.ask(Command.READ, 0, 0)
            except Refusal as refusal:
                if refusal.cause == "board":
                    _unanswered[device] = refusal  # Spares each further job the wait.
                raise
            self._check_bitstream(greeting)
            self._simulated = greeting.simulated
            yield loader

    def _check_bitstream(self, greeting: Answer) -> None:
        held, wanted = greeting.identity, self._identity
        # An idle accelerator changes no count, so software can run on a bitstream that has one.
        if held != wanted and (self.accel_rtl or not held.same_but_for_accelerator(wanted)):
            changed = "but with other RTL, ports or wait states"
            if self.accel_rtl:
                changed += ", or for another ring"
            other = f"not of {wanted.label}" if held.label != wanted.label else changed
            raise Refusal(
                "bitstream",
                f"{self._port} holds a bitstream of {held.label}, {other}\n  load the right one with `nttbench flash`",
            )


class _Visit:
    """One run. Code and tables are uploaded only if the board does not hold them, and must outlast the run."""

    def __init__(self, loader: Loader, image: Image) -> None:
        self._loader, self._image, self._memory = loader, image, bytearray(read_elf(image.elf).memory)
        self._fixed = access.constants(image)

    def map_flash(self) -> None:
        """Tells the board which words to serve as slowly as a flash (cores/boards/common/flash_map.v)."""
        bounds = [address - self._image.ram.start for span in self._fixed for address in (span.start, span.end)]
        self._loader.upload(MAX_RAM_BYTES, struct.pack("<4I", *bounds))

    def load(self, block: bytes) -> None:
        """Uploads the image with this block."""
        ram, (code, _) = self._image.ram, self._fixed
        self._put(self._image.block, block)
        for span in (Span(ram.start, code.start), code, Span(code.end, ram.end)):
            if not self._holds(span):
                self._upload(span)

    def replace_request(self, block: bytes) -> None:
        """Uploads this block but for its reply, which says that set-up has run."""
        image = self._image
        self._put(image.block, block)
        for span in (Span(image.block.start, image.reply), *image.arrays.values()):
            self._upload(span)

    def replace_input(self, operands: bytes) -> None:
        """Readies the second call of an image that has no spares. All else stays as the first call has left it."""
        for name, data in array_contents(self._image, operands).items():
            self._put(self._image.arrays[name], data)
            self._upload(self._image.arrays[name])

    def run(self, limit: int) -> tuple[Stop, bytes]:
        """Why the run ended, and its record. Damaged code comes first, as it explains any other end."""
        stop = self._stop(self._loader.ask(Command.RUN, len(self._image.ram), limit))
        for span in self._fixed:
            if not self._holds(span):
                pairs = enumerate(zip(self._read(span), self._part(span), strict=True), span.start)
                return Stop("stray-write", None, next((at for at, (a, b) in pairs if a != b), 0)), b""
        return stop, self._read(self._image.record) if stop.reason == "halt" else b""

    def _put(self, span: Span, data: bytes) -> None:
        self._memory[span.start - self._image.ram.start : span.end - self._image.ram.start] = data

    def _upload(self, span: Span) -> None:
        self._loader.upload(span.start - self._image.ram.start, self._part(span))
        if not self._holds(span):
            raise Refusal("board", "the board's RAM does not keep what was uploaded")

    def _holds(self, span: Span) -> bool:
        return self._ask(Command.SUM, span).value == zlib.crc32(self._part(span))

    def _read(self, span: Span) -> bytes:
        return self._ask(Command.READ, span).data

    def _ask(self, command: Command, span: Span) -> Answer:
        return self._loader.ask(command, span.start - self._image.ram.start, len(span))

    def _part(self, span: Span) -> bytes:
        return bytes(self._memory[span.start - self._image.ram.start : span.end - self._image.ram.start])

    def _stop(self, answer: Answer) -> Stop:
        pc = answer.value
        return {
            Reason.DONE: Stop(),
            Reason.TRAPPED: Stop("trap", pc),
            Reason.OUT_OF_TIME: Stop("limit", pc or None),  # Not every core shows its PC once synthesised.
            Reason.STRAY_WRITE: Stop("stray-write", None, self._image.ram.start + answer.address),
            Reason.STRAY_JUMP: Stop("bad-address", pc, answer.address),
        }[answer.reason]
