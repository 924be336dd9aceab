"""All that building, running and checking a call need to know about what it computes."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from nttbench.ring.contract import Element
from nttbench.ring.inputs import TIMED_INPUT, WARM_UP_INPUT, Edges

Values = tuple[int, ...]  # The elements of several buffers, one buffer after the other.
Role = Literal["in", "out", "in-out", "scratch"]


@dataclass(frozen=True)
class Buffer:
    """An array that a call gets. It may overwrite any of them. Timing must not depend on one that is `secret`."""

    name: str
    element: Element
    length: int
    role: Role
    secret: bool = True

    @property
    def size(self) -> int:
        """Its bytes."""
        return self.length * self.element.size

    @property
    def secret_bytes(self) -> tuple[range, ...]:
        """The offsets of its secret bytes."""
        return (range(self.size),) if self.secret else ()

    @property
    def secret_text(self) -> str:
        """What is secret in it, for people."""
        return self.name

    @property
    def is_input(self) -> bool:
        return self.role in ("in", "in-out")

    @property
    def is_output(self) -> bool:
        return self.role in ("out", "in-out")


@dataclass(frozen=True)
class Input:
    """What the input buffers hold in one call, with the name that results and messages give it."""

    name: str
    values: Values


class Workload(ABC):
    """What a call computes."""

    @property
    @abstractmethod
    def buffers(self) -> tuple[Buffer, ...]:
        """The buffers as they lie in memory. The outputs come first."""

    @property
    @abstractmethod
    def cycle_limit(self) -> int:
        """The cycles after which a call on a usual core is taken never to return."""

    @abstractmethod
    def random_input(self, name: str) -> Input:
        """A typical input, which depends on nothing but the workload and this name."""

    @abstractmethod
    def edge_inputs(self, edges: Edges) -> list[Input]:
        """The inputs on which code is most likely to go wrong."""

    @abstractmethod
    def check(self, given: Input, outputs: Values) -> None:
        """Raises Refusal unless the output buffers hold the right answer for this input."""

    def inputs(self, edges: Edges) -> list[Input]:
        """All that a figure is checked on: the timed input, the edge inputs, and last the warm-up input."""
        return [self.random_input(TIMED_INPUT), *self.edge_inputs(edges), self.random_input(WARM_UP_INPUT)]

    def secret_edges(self, edges: Edges) -> list[Input]:
        """The edge inputs whose secrets a leak check tries."""
        return self.edge_inputs(edges)

    def pack(self, given: Input) -> bytes:
        """The bytes of the input buffers."""
        return b"".join(buffer.element.pack(part) for buffer, part in self._parts(given))

    def unpack(self, data: bytes) -> Values:
        """The values in these bytes of the output buffers."""
        values: list[int] = []
        for buffer in (buffer for buffer in self.buffers if buffer.is_output):
            values += buffer.element.unpack(data[: buffer.size])
            data = data[buffer.size :]
        return tuple(values)

    def with_public_of(self, given: Input, other: Input) -> Input:
        """The input with its public data as another has it, so that the two differ only in secrets."""
        values: list[int] = []
        for (buffer, own), (_, theirs) in zip(self._parts(given), self._parts(other), strict=True):
            mixed, size = list(theirs), buffer.element.size
            for place in buffer.secret_bytes:
                elements = slice(place.start // size, place.stop // size)
                mixed[elements] = own[elements]
            values += mixed
        return Input(given.name, tuple(values))

    def buffer(self, name: str) -> Buffer:
        return next(buffer for buffer in self.buffers if buffer.name == name)

    def _parts(self, given: Input) -> Iterable[tuple[Buffer, Values]]:
        start = 0
        for buffer in (buffer for buffer in self.buffers if buffer.is_input):
            yield buffer, given.values[start : start + buffer.length]
            start += buffer.length
