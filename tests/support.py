"""What tests share. They use the checkout's build folder, so that each simulator is built once."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from nttbench.bench.measure import measure
from nttbench.bench.plan import plan_one
from nttbench.bench.selection import Selection
from nttbench.errors import Refusal

ROOT = Path(__file__).resolve().parents[1]
NTTBENCH = Path(sys.executable).with_name("nttbench")


def nttbench(*arguments, status=0, cwd=None, env=None):
    """Runs the command as a user does, and checks its exit status and that it shows no traceback."""
    command = [NTTBENCH, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | (env or {}), check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def job(core="picorv32-im", **options):
    """One job. Options are the fields of Selection; a single value stands for a list of one."""
    options = {"core": core, **options}
    lists = {name: [value] for name, value in options.items() if getattr(Selection, name) == ()}
    lists = {name: value[0] if isinstance(value[0], list) else value for name, value in lists.items()}
    return plan_one(Selection(**options | lists))


def refusal(job):
    with pytest.raises(Refusal) as caught:
        measure(job)
    return caught.value
