"""A simulator or a build that is ended by a signal says which, with its last output and what to try."""

import pytest

from nttbench.backends.crashes import simulator_crash
from nttbench.backends.verilate import verilate, verilator_version
from nttbench.errors import Refusal
from nttbench.rtl.design import RtlDesign
from support import write


@pytest.mark.parametrize(
    ("status", "how", "advice"),
    [
        (-11, "was ended by SIGSEGV (Segmentation fault", "--expand-limit"),
        (-6, "was ended by SIGABRT", "$fatal"),
        (-9, "was ended by SIGKILL", "-j 1"),
        (-40, "was ended by signal 40", "line 99"),
        (1, "ended with status 1", "line 99"),
    ],
)
def test_a_simulators_end_is_named_with_its_last_lines(status, how, advice):
    output = "error: long ago\n" + "".join(f"line {number}\n" for number in range(100))
    first, *rest = simulator_crash(status, output).message.split("\n")
    assert how in first
    assert "    line 99" in rest
    assert advice in rest[-1]
    assert len(rest) < 16


@pytest.mark.parametrize(("name", "advice"), [("SEGV", "--expand-limit"), ("ABRT", "--expand-limit"), ("KILL", "-j 1")])
def test_a_crash_of_verilator_is_told_from_an_error_in_the_design(name, advice, tmp_path, monkeypatch):
    """The real `verilator` script runs a program of ours in place of its own."""
    verilator_version()
    program = f"#!/bin/sh\necho 'at rtl0/top.v' >&2\nkill -{name} $$\n"
    write(tmp_path, {"crashes": program, "top.v": f"// {name}", "harness/main.cpp": ""})
    (tmp_path / "crashes").chmod(0o755)
    monkeypatch.setenv("VERILATOR_BIN", str(tmp_path / "crashes"))
    with pytest.raises(Refusal) as caught:
        verilate("crash", RtlDesign("top", (tmp_path / "top.v",)), tmp_path / "harness/main.cpp", [])
    first, *rest = caught.value.message.split("\n")
    assert f"SIG{name}" in first
    assert f"    at {tmp_path}/top.v" in rest
    assert advice in rest[-1]
