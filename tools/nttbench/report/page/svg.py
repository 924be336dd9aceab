"""Lays out four kinds of plot as SVG shapes. Text stays text, and equal figures give equal bytes."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from nttbench.report.text.grid import Subject, all_of

_CHARACTER = 5.9  # The mean width of a character in 11 px Arial, on the generous side.
_LINE = 12
_LABEL_ROOM = 45
_LABEL_OFFSETS = ((12, 0), (12, 9), (12, -9), (16, 18), (16, -18), (32, 9), (32, -9), (24, 30), (24, -30), (50, 18))
_MOST_CHARACTERS = 30
_Box = tuple[float, float, float, float]


class Shape(NamedTuple):
    """One SVG element."""

    tag: str
    attributes: dict[str, float | str]
    text: str = ""
    tip: str = ""
    subject: Subject | None = None


class Point(NamedTuple):
    """A figure to draw. `series` picks the colour, and `tip` shows under the pointer. Bars and dots have no `y`."""

    x: float
    y: float = 0
    series: int = 0
    label: str = ""
    tip: str = ""
    subject: Subject = Subject()


class Stack(NamedTuple):
    """A bar of several parts, with its `name` in front and its `label` behind."""

    name: str
    parts: Sequence[Point]
    label: str
    is_pale: bool = False

    @property
    def length(self) -> float:
        return sum(part.x for part in self.parts)


@dataclass(frozen=True)
class Plot:
    """A drawing, to which its methods add shapes."""

    title: str
    width: int
    height: int
    shapes: list[Shape] = field(default_factory=list)

    @property
    def subject(self) -> Subject:
        return all_of(shape.subject for shape in self.shapes if shape.subject)

    def text(self, x: float, y: float, text: str, style: str = "", subject: Subject | None = None) -> None:
        self.shapes.append(Shape("text", {"x": x, "y": y} | ({"class": style} if style else {}), text, subject=subject))

    def path(self, points: Sequence[tuple[float, float]], style: str) -> None:
        self.shapes.append(Shape("path", {"d": "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points), "class": style}))

    def dot(self, x: float, y: float, point: Point, radius: float = 4.5) -> None:
        """Adds a dot. One that would hide the last ones is drawn inside them."""
        for other in (shape.attributes for shape in self.shapes[-3:] if shape.tag == "circle"):
            if math.dist((x, y), (float(other["cx"]), float(other["cy"]))) < 2:
                radius = min(radius, 0.6 * float(other["r"]))
        self.shapes.append(
            Shape(
                "circle", {"cx": x, "cy": y, "r": radius, "class": colour(point.series)}, "", point.tip, point.subject
            )
        )


class _LogAxis:
    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = math.log10(min(values)), math.log10(max(values))
        margin = max(0.07 * (high - low), (0.5 - (high - low)) / 2, 0.03)
        self._low, self._high, self._start, self._end = low - margin, high + margin, start, end

    def __call__(self, value: float) -> float:
        return self._start + (self._end - self._start) * (math.log10(value) - self._low) / (self._high - self._low)

    def ticks(self) -> list[float]:
        """The finest round numbers that leave their labels room."""
        decades = range(math.floor(self._low), math.ceil(self._high) + 1)
        for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
            ticks = [step * 10.0**decade for decade in decades for step in steps]
            ticks = [tick for tick in ticks if self._low <= math.log10(tick) <= self._high]
            if len(ticks) <= abs(self._end - self._start) / 38:
                break
        return ticks


def bars(groups: dict[str, list[Point]], axis: str, width: int, panels: int) -> list[Plot]:
    """Groups of bars from zero, each with its label behind it, dealt out to panels of one scale."""
    every = [point for points in groups.values() for point in points]
    if not every:
        return []
    left, longest = _margin(groups), max(every).x
    scale = min(max(width - left - _CHARACTER * len(point.label) - 8, 60) / point.x for point in every)
    names, size, drawn = [*groups], math.ceil(len(groups) / panels), []
    for start in range(0, len(names), size):
        shown = names[start : start + size]
        bottom = sum(14 * len(groups[name]) + 10 for name in shown) + 2
        plot, y = Plot("", width, bottom + 36), 7
        _linear_axis(plot, axis, left, bottom, scale, longest)
        for name in shown:
            plot.text(left - 7, y + 7 * len(groups[name]) + 3, _cut(name), "end")
            for point in groups[name]:
                box: dict[str, float | str] = {"x": left, "y": y, "width": max(point.x * scale, 0.5), "height": 12}
                plot.shapes.append(Shape("rect", box | {"class": colour(point.series)}, "", point.tip, point.subject))
                plot.text(left + point.x * scale + 4, y + 10, point.label, "halo", point.subject)
                y += 14
            y += 10
        drawn.append(plot)
    return drawn


def stacked(title: str, groups: Sequence[tuple[str, Sequence[Stack]]], axis: str, width: int = 400) -> Plot:
    """Stacked bars from zero, in groups that each have a heading."""
    every = [stack for _, stacks in groups for stack in stacks]
    left, longest = _margin(stack.name for stack in every), max(stack.length for stack in every)
    scale = min(max(width - left - _CHARACTER * len(s.label) - 4, 60) / s.length for s in every if s.length)
    bottom = 15 * len(every) + 22 * len(groups)
    plot, y = Plot(title, width, bottom + 36), 0
    _linear_axis(plot, axis, left, bottom, scale, longest)
    for heading, stacks in groups:
        plot.text(2, y + 13, _cut(heading, 2 * _MOST_CHARACTERS), "halo strong")
        y += 18
        for stack in stacks:
            plot.text(left - 7, y + 10, _cut(stack.name), "soft end" if stack.is_pale else "end")
            x = left
            for part in stack.parts:
                style = f"{colour(part.series)} pale" if stack.is_pale else colour(part.series)
                box: dict[str, float | str] = {"x": x, "y": y, "width": part.x * scale, "height": 12, "class": style}
                plot.shapes.append(Shape("rect", box, "", part.tip, part.subject))
                x += part.x * scale
            plot.text(x + 4, y + 10, stack.label, "halo soft" if stack.is_pale else "halo")
            y += 15
        y += 4
    return plot


def dots(title: str, rows: dict[str, list[Point]], axis: str, width: int = 400) -> Plot:
    """Rows of dots on one logarithmic axis. The label of each row's least dot stands at its end."""
    left, right, bottom = _margin(rows), width - 68, 20 * len(rows) + 4
    plot = Plot(title, width, bottom + 36)
    place = _LogAxis([point.x for points in rows.values() for point in points], left, right)
    for tick in place.ticks():
        _vertical_tick(plot, place(tick), 2, bottom, tick)
    plot.text((left + right) / 2, bottom + 30, f"{axis} (log scale)", "soft middle")
    for index, (name, points) in enumerate(rows.items()):
        y, least = 20 * index + 13, min(points)
        plot.text(left - 7, y + 4, _cut(name), "end")
        plot.path([(left, y), (right, y)], "grid")
        plot.path([(place(least.x), y), (place(max(points).x), y)], "link")
        for point in points:
            plot.dot(place(point.x), y, point)
        plot.text(width - 2, y + 4, least.label, "end", least.subject)
    return plot


def scatter(
    title: str,
    points: Sequence[Point],
    axes: tuple[str, str],
    links: Sequence[Sequence[Point]] = (),
    fronts: Sequence[Sequence[Point]] = (),
    size: tuple[int, int] = (400, 320),
) -> Plot:
    """Draws points on two logarithmic axes. Labels are placed in the order of the points, where there is room."""
    plot = Plot(title, *size)
    left, top, right, bottom = 42, 20, plot.width - 6, plot.height - 36
    across, up = (
        _LogAxis([p.x for p in points], left, right - _LABEL_ROOM),
        _LogAxis([p.y for p in points], bottom, top),
    )
    for tick in across.ticks():
        _vertical_tick(plot, across(tick), top, bottom, tick)
    for tick in up.ticks():
        plot.path([(left, up(tick)), (right, up(tick))], "grid")
        plot.text(left - 5, up(tick) + 4, _short(tick), "soft end")
    plot.text((left + right) / 2, bottom + 30, f"{axes[0]} (log scale)", "soft middle")
    plot.text(2, 11, f"{axes[1]} (log scale)", "soft")
    for link in links:
        plot.path([(across(point.x), up(point.y)) for point in sorted(link)], "link faint" if fronts else "link")
    for front in fronts:
        xs, ys = [*(across(point.x) for point in front), right], [top, *(up(point.y) for point in front)]
        plot.path([(x, y) for index, x in enumerate(xs) for y in ys[index : index + 2]], "front")
    spots = [(across(point.x), up(point.y)) for point in points]
    taken = [(x - 4, y - 4, x + 4, y + 4) for x, y in spots]
    for point, spot in zip(points, spots, strict=True):
        if point.label:
            _label(plot, spot, _cut(point.label), taken, (left, top, right + 6, bottom), leftwards=bool(fronts))
    on_front = {(point.x, point.y) for front in fronts for point in front}
    for point, (x, y) in sorted(zip(points, spots, strict=True)):
        plot.dot(x, y, point, 5.5 if (point.x, point.y) in on_front else 4.5)
    return plot


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats in one direction without losing in the other, from left to right."""
    front: list[Point] = []
    for point in sorted(points):
        if not front or point.y < front[-1].y or point[:2] == front[-1][:2]:
            front.append(point)
    return front


def _label(plot: Plot, spot: tuple[float, float], text: str, taken: list[_Box], frame: _Box, leftwards: bool) -> None:
    """Takes the nearest free place, with a line back to the dot. Where there is none, the dot's tip must do."""
    sides, width = (-1, 1) if leftwards else (1, -1), _CHARACTER * len(text)
    for (away, down), side in itertools.product(_LABEL_OFFSETS, sides):
        x, y = spot[0] + side * away, spot[1] + down
        box = (min(x, x + side * width), y - _LINE / 2, max(x, x + side * width), y + _LINE / 2)
        inside = frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]
        if inside and not _hits(box, taken):
            plot.path([spot, (x - 2 * side, y)], "leader")
            plot.text(x, y + 4, text, "halo" if side > 0 else "halo end")
            taken.append(box)
            return


def _hits(box: _Box, others: Sequence[_Box]) -> bool:
    """Tries the last first: those are the labels, which are few however many the dots, and most often in the way."""
    return any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in reversed(others))


def _linear_axis(plot: Plot, name: str, left: float, bottom: float, scale: float, longest: float) -> None:
    """Draws an axis from zero, on which one unit is `scale` long."""
    decade = 10 ** math.floor(math.log10(45 / scale))
    step = next(step * decade for step in (1, 2, 5, 10, 20) if step * decade * scale >= 45)
    for index in range(int(longest / step) + 1):
        _vertical_tick(plot, left + index * step * scale, 2, bottom, index * step)
    plot.text(left, bottom + 30, name, "soft")


def _vertical_tick(plot: Plot, x: float, top: float, bottom: float, value: float) -> None:
    plot.path([(x, top), (x, bottom)], "grid")
    plot.text(x, bottom + 14, _short(value), "soft middle")


def _margin(names: Iterable[str]) -> float:
    return _CHARACTER * max(len(_cut(name)) + sum(map(str.isupper, _cut(name))) / 3 for name in names) + 12


def _cut(name: str, most: int = _MOST_CHARACTERS) -> str:
    """Keeps both ends, since names tend to differ at the last."""
    half = most // 2
    return name if len(name) <= most else f"{name[: half + 2]}\N{HORIZONTAL ELLIPSIS}{name[3 - half :]}"


def colour(series: int) -> str:
    """A class of plot.css. The first series, the reference, has grey to itself."""
    return f"s{(series - 1) % 7 + 1 if series else 0}"


def _short(value: float) -> str:
    size, suffix = next(((size, s) for size, s in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= size), (1, ""))
    return f"{value / size:g}{suffix}"
