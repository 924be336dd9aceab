import os
import pty
import re
import subprocess
import sys
import termios
from types import SimpleNamespace

import pytest

from loopback import wait_for
from nttbench.cli.console import BatchProgress

SHOW = """
from types import SimpleNamespace
from nttbench.cli.console import BatchProgress
names = [f"[bold]kernel-{index} ntt on picorv32-im (clang, -Os, 0 wait states)" for index in range(40)]
progress = BatchProgress(names, SimpleNamespace(seconds_left=lambda: 600))
for index in range(40):
    progress.status(index, "input 3 of 21")
progress.finished(0, failed=True)
with progress:
    pass
"""


def drawn(columns):
    """The lines of the first picture on a pseudo-terminal."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    env = {key: value for key, value in os.environ.items() if key not in ("COLUMNS", "LINES")} | {"TERM": "xterm"}
    with subprocess.Popen([sys.executable, "-c", SHOW], stdin=terminal, stdout=terminal, stderr=terminal, env=env):
        os.close(terminal)
        data = b""
        while b"more" not in data:
            data += os.read(screen, 4096)
    os.close(screen)
    return re.sub(r"\x1b\[[\d;?]*\w", "", data.partition(b"more")[0].decode()).split("\r\n")


@pytest.mark.parametrize("columns", [44, 160])
def test_the_picture_fits_the_terminal_and_keeps_the_count_and_the_estimate(columns):
    head, first, *rest = lines = drawn(columns)
    assert len(lines) == 10
    assert max(map(len, lines)) <= columns
    assert re.search(r"1 of 40 jobs, 1 failed .*\(about 10 min left\)", head)
    assert re.match(r"  \[bold\]kernel-1 .*input 3 of 21", first)
    assert rest[-1] == "  and 31 "


def test_a_log_hears_of_a_long_job_before_it_ends(capsys):
    with BatchProgress(["a job"], SimpleNamespace(seconds_left=lambda: 200), quiet_seconds=0.05) as progress:
        progress.status(0, "preparing the simulator")
        wait_for(lambda: "0 of 1  a job: preparing the simulator  (about 3 min left)" in capsys.readouterr().err, 10)
