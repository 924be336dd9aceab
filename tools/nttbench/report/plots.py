"""Lays out three kinds of plot as SVG shapes. Text stays text, and equal figures give equal bytes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

_CHARACTER = 6.1  # The mean width of a label's character at 11 px, on the generous side.
_LINE = 12
_MOST_CHARACTERS = 30
_Box = tuple[float, float, float, float]


class Shape(NamedTuple):
    tag: str
    attributes: dict[str, float | str]
    text: str = ""
    tip: str = ""


class Point(NamedTuple):
    """`series` picks the colour, and `tip` shows under the pointer. Bars and dots have no `y`."""

    x: float
    y: float = 0
    series: int = 0
    label: str = ""
    tip: str = ""


@dataclass(frozen=True)
class Plot:
    title: str
    width: int
    height: int
    shapes: list[Shape] = field(default_factory=list)

    def text(self, x: float, y: float, text: str, style: str = "") -> None:
        self.shapes.append(Shape("text", {"x": x, "y": y} | ({"class": style} if style else {}), text))

    def path(self, points: Sequence[tuple[float, float]], style: str) -> None:
        self.shapes.append(Shape("path", {"d": "M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in points), "class": style}))

    def dot(self, x: float, y: float, point: Point, radius: float = 4) -> None:
        self.shapes.append(Shape("circle", {"cx": x, "cy": y, "r": radius, "class": _colour(point)}, tip=point.tip))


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


def bars(groups: dict[str, list[Point]], axis: str, longest: float, width: int, top: int = 4) -> Plot:
    """Groups of bars from zero, each with its label behind it. `longest` sets the scale."""
    left = _margin(groups)
    room = _CHARACTER * max(len(point.label) for points in groups.values() for point in points)
    scale = max(width - left - room - 8, 60) / longest
    bottom = top + sum(14 * len(points) + 10 for points in groups.values())
    plot = Plot("", width, bottom + 36)
    rough = 55 / scale
    step = next(s * 10 ** math.floor(math.log10(rough)) for s in (1, 2, 5, 10) if s >= 10 ** (math.log10(rough) % 1))
    for tick in (step * index for index in range(int(longest / step) + 1)):
        _vertical_tick(plot, left + tick * scale, top, bottom, tick)
    plot.text(left, bottom + 30, axis, "soft")
    y = top + 5
    for name, points in groups.items():
        plot.text(left - 7, y + 7 * len(points) + 3, _cut(name), "end")
        for point in points:
            box: dict[str, float | str] = {"x": left, "y": y, "width": max(point.x * scale, 0.5), "height": 12}
            plot.shapes.append(Shape("rect", box | {"class": _colour(point)}, tip=point.tip))
            plot.text(left + point.x * scale + 4, y + 10, point.label, "halo")
            y += 14
        y += 10
    return plot


def dots(title: str, rows: dict[str, list[Point]], axis: str, width: int = 400) -> Plot:
    """Rows of dots on one logarithmic axis. The label of each row's least dot stands at its end."""
    left, right, bottom = _margin(rows), width - 68, 20 * len(rows) + 4
    plot = Plot(title, width, bottom + 36)
    place = _LogAxis([point.x for points in rows.values() for point in points], left, right)
    for tick in place.ticks():
        _vertical_tick(plot, place(tick), 2, bottom, tick)
    plot.text((left + right) / 2, bottom + 30, axis, "soft middle")
    for index, (name, points) in enumerate(rows.items()):
        y, least = 20 * index + 13, min(points)
        plot.text(left - 7, y + 4, _cut(name), "end")
        plot.path([(left, y), (right, y)], "grid")
        plot.path([(place(least.x), y), (place(max(points).x), y)], "link")
        for point in points:
            plot.dot(place(point.x), y, point)
        plot.text(width - 2, y + 4, least.label, "end")
    return plot


def scatter(
    title: str,
    points: Sequence[Point],
    axes: tuple[str, str],
    links: Sequence[Sequence[Point]] = (),
    front: Sequence[Point] = (),
    size: tuple[int, int] = (400, 320),
) -> Plot:
    """Both axes are logarithmic. Labels are placed in the order of the points, where there is room."""
    plot = Plot(title, *size)
    left, top, right, bottom = 42, 20, plot.width - 6, plot.height - 36
    across, up = _LogAxis([p.x for p in points], left, right), _LogAxis([p.y for p in points], bottom, top)
    for tick in across.ticks():
        _vertical_tick(plot, across(tick), top, bottom, tick)
    for tick in up.ticks():
        plot.path([(left, up(tick)), (right, up(tick))], "grid")
        plot.text(left - 5, up(tick) + 4, _short(tick), "soft end")
    plot.text((left + right) / 2, bottom + 30, axes[0], "soft middle")
    plot.text(2, 11, axes[1], "soft")
    for link in links:
        plot.path([(across(point.x), up(point.y)) for point in sorted(link)], "link")
    if front:
        xs, ys = [*(across(point.x) for point in front), right], [top, *(up(point.y) for point in front)]
        plot.path([(x, y) for index, x in enumerate(xs) for y in ys[index : index + 2]], "front")
    taken = [(across(p.x) - 4, up(p.y) - 4, across(p.x) + 4, up(p.y) + 4) for p in points]
    for point in reversed(points):
        plot.dot(across(point.x), up(point.y), point, 5 if point in front else 3.5)
    for point in points:
        label = _cut(point.label)
        for box in _places(across(point.x), up(point.y), _CHARACTER * len(label)) if label else ():
            if left <= box[0] and box[2] <= plot.width and top <= box[1] < bottom - 8 and not _hits(box, taken):
                plot.text(box[0], box[3] - 2, label, "halo" if point in front or not front else "halo soft")
                taken.append(box)
                break
    return plot


def pareto_front(points: Sequence[Point]) -> list[Point]:
    """The points that no other beats in one direction without losing in the other, from left to right."""
    front: list[Point] = []
    for point in sorted(points):
        if not front or point.y < front[-1].y or point[:2] == front[-1][:2]:
            front.append(point)
    return front


def _places(x: float, y: float, width: float) -> Iterator[_Box]:
    beside, centred = (x + 7, x - 7 - width), x - width / 2
    corners = [(left, y + rise) for rise in (-6, 1, -13) for left in beside] + [(centred, y + 6), (centred, y - 18)]
    return ((left, top, left + width, top + _LINE) for left, top in corners)


def _hits(box: _Box, others: Sequence[_Box]) -> bool:
    return any(box[0] < o[2] and o[0] < box[2] and box[1] < o[3] and o[1] < box[3] for o in others)


def _vertical_tick(plot: Plot, x: float, top: float, bottom: float, value: float) -> None:
    plot.path([(x, top), (x, bottom)], "grid")
    plot.text(x, bottom + 14, _short(value), "soft middle")


def _margin(rows: dict[str, list[Point]]) -> float:
    return _CHARACTER * max(len(_cut(name)) for name in rows) + 12


def _cut(name: str) -> str:
    """Keeps both ends, since names tend to differ at the last."""
    half = _MOST_CHARACTERS // 2
    return name if len(name) <= _MOST_CHARACTERS else f"{name[: half + 2]}\N{HORIZONTAL ELLIPSIS}{name[3 - half :]}"


def _colour(point: Point) -> str:
    return colour(point.series)


def colour(series: int) -> str:
    """A class of plot.css. The first series, the reference, has grey to itself."""
    return f"s{(series - 1) % 7 + 1 if series else 0}"


def _short(value: float) -> str:
    size, suffix = next(((size, s) for size, s in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= size), (1, ""))
    return f"{value / size:g}{suffix}"
