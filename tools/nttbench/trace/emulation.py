"""Runs an image in Python, as far as its kernel's call."""

from nttbench import limits
from nttbench.errors import Refusal
from nttbench.image.block import Platform, filled_block
from nttbench.image.elf import read_elf
from nttbench.records import Image, Request
from nttbench.riscv.hart import Hart, Trap

_RUNTIME_INSTRUCTION_BYTES = 4


def loaded_hart(image: Image, request: Request) -> Hart:
    """A hart at the image's first instruction, with the request in its block."""
    hart = Hart(image.isa.xlen, image.ram.start, read_elf(image.elf).memory)
    block = filled_block(image, request, Platform(image.tohost))
    hart.memory[image.block.start - hart.base : image.block.end - hart.base] = block
    return hart


def run_to_call(image: Image, hart: Hart) -> None:
    """Runs the driver, and any set-up code. It leaves out the driver's readings of counters, which change no call."""
    for _ in range(limits.PREDICTED_INSTRUCTIONS):
        if hart.pc == image.markers.call:
            return
        try:
            hart.step()
        except Trap:
            if hart.pc >= image.code.start:
                raise
            hart.pc += _RUNTIME_INSTRUCTION_BYTES
    raise too_long()


def too_long() -> Refusal:
    return Refusal("too-large", f"the model follows at most {limits.PREDICTED_INSTRUCTIONS:,} instructions")
