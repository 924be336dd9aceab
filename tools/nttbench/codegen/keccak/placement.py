"""Turns a block into instructions on real registers, in the order that suits the core."""

from collections.abc import Sequence
from typing import NamedTuple

from nttbench.codegen.assembler.assembly import Line
from nttbench.codegen.assembler.dependences import Node, dependences
from nttbench.codegen.assembler.rename import renamed
from nttbench.codegen.assembler.scheduler import best_order
from nttbench.codegen.keccak.block import Block
from nttbench.codegen.keccak.handover import handed_over
from nttbench.codegen.keccak.spills import spilled
from nttbench.timing.ops import TimedOp

_LEAD = 2  # By so many places an instruction moves up for each cycle that its result is late.


class Placed(NamedTuple):
    """A block's lines, the registers of its inputs, and the bytes of stack that it uses."""

    lines: list[Line]
    inputs: list[str]
    stack_bytes: int


def placed(
    block: Block, pool: Sequence[str], slack: int, stack_offset: int, outputs: Sequence[str] | None = None
) -> Placed:
    """Gives the block the registers of the pool, of which `slack` serve only to move instructions ahead.

    It leaves its outputs in these registers or, as the body of a loop, in those of its inputs.
    """
    target = block.machine.target
    lines, stack_bytes = spilled(block, len(pool) - slack, stack_offset)
    entry = [Line("li", (value, "0")) for value in block.inputs]  # Stands for the code that made each input.
    nodes = dependences([*entry, *(line for line in lines if line.op)], block.values, "", target, {})
    nodes.append(_exit(nodes, block.outputs))
    if target.overlaps:
        nodes = best_order(nodes, len(pool), target, lambda nodes, _: _ranks(nodes, len(entry))).nodes
    *code, end = renamed(nodes, pool, target.waits_to_overwrite)
    inputs = [line.operands[0] for line in code[: len(entry)]]
    wanted = dict(zip(end.operands, inputs if outputs is None else outputs, strict=True))
    code = handed_over(code[len(entry) :], pool, wanted)
    return Placed(_with_headings(code, lines), inputs, stack_bytes)


def _exit(nodes: Sequence[Node], outputs: Sequence[str]) -> Node:
    """A node that follows all others and reads the outputs, so that they keep their registers."""
    latest = {node.line.operands[0]: node for node in nodes if node.defines}
    sources = {value: latest[value] for value in outputs}
    end = Node(len(nodes), Line("exit", tuple(outputs)), TimedOp("alu"), 1, 1, False, sources, leaders=len(nodes))
    for node in nodes:
        node.followers.append(end)
    for source in sources.values():
        source.users.append(end)
    return end


def _ranks(nodes: Sequence[Node], inputs: int) -> list[int]:
    """Keeps near the written order, but gives a lead to what takes long. The inputs are there before all else."""
    return [node.position - (len(nodes) if node.position < inputs else _LEAD * (node.latency - 1)) for node in nodes]


def _with_headings(code: list[Line], written: Sequence[Line]) -> list[Line]:
    """Puts each comment of the written lines back after as many instructions."""
    instructions = iter(code)
    return [*(next(instructions) if line.op else line for line in written), *instructions]
