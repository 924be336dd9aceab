"""A call whose buffers are no ring's: several outputs, odd sizes, and public data."""

from dataclasses import dataclass, replace

import pytest

from nttbench.backends.registry import backend_for
from nttbench.catalog.kernels.kernel import Op
from nttbench.image.build import build_image
from nttbench.measure.calls import call_on_every_input
from nttbench.ring.contract import Element
from nttbench.workloads.workload import Buffer, Input, Workload
from support import job, write

HALF, WORD = Element("int16_t"), Element("uint32_t")
CODE = """#include <stdint.h>
void f(int16_t *less, uint32_t *sum, const int16_t *key, const uint32_t *step, int16_t *room) {
    *sum = *step;
    for (int j = 0; j < 3; j++)
        less[j] = room[j] = key[j] - 1, *sum += key[j];
}
"""


class Sums(Workload):
    cycle_limit = 1000
    buffers = (
        Buffer("less", HALF, 3, "out"),
        Buffer("sum", WORD, 1, "out"),
        Buffer("key", HALF, 3, "in"),
        Buffer("step", WORD, 1, "in", secret=False),
        Buffer("room", HALF, 3, "scratch"),
    )

    def random_input(self, name):
        return Input(name, (5, 6, int(name[-1]), 1000))

    def edge_inputs(self, edges):
        return [Input("zeros", (0, 0, 0, 0))]

    def check(self, given, outputs):
        assert outputs == (*(value - 1 for value in given.values[:3]), sum(given.values))


@dataclass(frozen=True)
class SumsOp(Op):
    def workload(self, scheme):
        return Sums()


@pytest.mark.parametrize("core", ["spike-rv64gc", "picorv32-im"])
def test_any_buffers_go_to_the_core_and_every_output_comes_home(core, tmp_path):
    usual = job(core, ring="8,17", source=write(tmp_path, {"f.c": CODE}) / "f.c", symbol="f")
    sums = replace(usual, op=SumsOp(name="sums", symbol="f", args=tuple(buffer.name for buffer in Sums.buffers)))
    calls = call_on_every_input(sums, build_image(sums), backend_for(sums.system, sums.site), lambda _: None)
    assert calls.checked == ("random-1", "zeros")
    assert {call.output for call in calls.every} == {(4, 5, 0, 1012), (-1, -1, -1, 0)}


def test_inputs_that_are_compared_for_leaks_differ_only_in_their_secrets():
    assert Sums().with_public_of(Input("x", (1, 2, 3, 4)), Input("y", (5, 6, 7, 8))) == Input("x", (1, 2, 3, 8))
