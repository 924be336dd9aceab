from dataclasses import replace

from nttbench.backends.verilator import Verilator
from nttbench.image.build import build_image
from nttbench.measure.calls import warm_up_and_timed
from nttbench.measure.runs import request_for
from nttbench.measure.whole.breakdown import add_up
from probes import probed

ENTER, LEAVE = "addi sp, sp, -16\nsw ra, 0(sp)\n", "lw ra, 0(sp)\naddi sp, sp, 16\n"
# `helper` counts t1 down, for each of its callers another number of times, and then jumps to `permute`.
PROGRAM = f"""
{ENTER}jal sample\njal transform\nli t1, 1\njal helper\n{LEAVE}ret
sample:\n{ENTER}li t1, 10\njal helper\n{LEAVE}ret
transform:\nli t1, 100\nj helper
helper:\naddi t1, t1, -1\nbnez t1, helper\nj permute
permute:\nnop\nret
"""
SHARES = {"sample": "sampling", "transform": "ntt", "permute": "keccak"}


def test_a_shared_helper_counts_exactly_for_each_of_its_callers(tmp_path):
    job = probed(tmp_path, PROGRAM)
    image, core = build_image(job), Verilator(job.system)
    request = request_for(job, *warm_up_and_timed(job))
    plain, run = core.run(image, request), core.run(image, replace(request, follows_calls=True))
    found = add_up(run.call_trees[-1], lambda address: SHARES.get(image.symbol_at(address)[1]))

    own, turn, last_turn = run.by_function[-1], 4 + 7, 4 + 4 + 4  # The costs of picorv32-im.
    assert found.sampling == own["sample"] + 9 * turn + last_turn
    assert found.ntt == own["transform"] + 99 * turn + last_turn
    assert (found.keccak, found.products) == (own["permute"], 0)
    assert sum(found.cycles.values()) == run.windows[-1].cycles
    assert plain == replace(run, call_trees=((), ()))
