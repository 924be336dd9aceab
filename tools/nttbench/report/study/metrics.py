"""What a table can show. Less is better for each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from nttbench.report.study.area_time import Fpga, footprint
from nttbench.report.study.entries import Entry, Host
from nttbench.results import Measurement

MetricName = Literal[
    "cycles",
    "instructions",
    "cold-cycles",
    "accel-cycles",
    "code",
    "tables",
    "variables",
    "stack",
    "heap",
    "memory",
    "microseconds",
    "area",
    "area-time",
]
_TIMES = "\N{MULTIPLICATION SIGN}"
MICROSECONDS = "\N{MICRO SIGN}s"


@dataclass(frozen=True)
class Metric:
    """One figure of a measurement. `timing` says that it follows the time of the call, and so the data.

    The `of_` flags name what else it needs.
    """

    title: str
    unit: str
    value: Callable[[Entry, Fpga], float | None]
    timing: bool = False
    of_warm_call: bool = False
    of_stack: bool = False
    of_optional_size: bool = False
    of_clock: bool = False
    of_area: bool = False

    def unit_on(self, host: Host) -> str:
        """The unit in this column. Only figures of one unit are ever divided by each other."""
        return "instructions" if self is CYCLES and not host.timed else self.unit

    def heading_on(self, host: Host) -> str:
        """The unit as a heading, which also says if the call is a warm one."""
        unit = self.unit_on(host)
        return f"{unit}, warm" if self.of_warm_call and host.warm else unit

    def ratio_on(self, host: Host) -> str:
        """What a ratio of two such figures is called."""
        is_time = self.timing and not self.of_area and self.unit_on(host) != "instructions"
        return "speed-up" if is_time else "ratio"


def count(m: Measurement) -> int:
    """Cycles, or instructions where the simulator has no cycles."""
    return m.instret if m.cycles is None else m.cycles


CYCLES = Metric("Cycles", "cycles", lambda e, _: count(e.measurement), timing=True, of_warm_call=True)

METRICS: dict[MetricName, Metric] = {
    "cycles": CYCLES,
    "instructions": Metric("Instructions", "instructions", lambda e, _: e.measurement.instret, timing=True),
    "cold-cycles": Metric("Cycles on empty caches", "cold cycles", lambda e, _: e.measurement.cold_cycles, timing=True),
    "accel-cycles": Metric(
        "Cycles inside the accelerator", "accelerator cycles", lambda e, _: e.measurement.accel_cycles
    ),
    "code": Metric("Code size", "code bytes", lambda e, _: e.measurement.code_bytes),
    "tables": Metric("Table size", "table bytes", lambda e, _: e.measurement.table_bytes),
    "variables": Metric(
        "Static variables", "variable bytes", lambda e, _: e.measurement.static_bytes, of_optional_size=True
    ),
    "stack": Metric("Stack use", "stack bytes", lambda e, _: e.measurement.stack_bytes, of_stack=True),
    "heap": Metric("Heap use", "heap bytes", lambda e, _: e.whole.heap_bytes),
    "memory": Metric(
        "Memory footprint", "memory bytes", lambda e, _: footprint(e.measurement), of_stack=True, of_optional_size=True
    ),
    "microseconds": Metric(
        "Time", MICROSECONDS, lambda e, fpga: fpga.microseconds(e), timing=True, of_warm_call=True, of_clock=True
    ),
    "area": Metric("Area", "LUTeq", lambda e, fpga: fpga.area(e), of_area=True),
    "area-time": Metric(
        f"Area {_TIMES} time",
        f"LUTeq {_TIMES} ms",
        lambda e, fpga: fpga.area_time(e),
        timing=True,
        of_warm_call=True,
        of_clock=True,
        of_area=True,
    ),
}
