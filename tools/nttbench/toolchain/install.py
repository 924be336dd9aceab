"""Installs what is missing, after saying what and why."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from nttbench.errors import NttbenchError
from nttbench.toolchain.needs import Need, advice, missing, requirement


def install(needs: Iterable[Need], say: Callable[[str], None]) -> None:
    """Leaves alone whatever is there already."""
    absent = missing(needs)
    if system := [need for need in absent if need.apt]:
        sudo = [] if os.geteuid() == 0 else ["sudo"]
        if not all(shutil.which(program) for program in (*sudo, "apt-get")):
            raise NttbenchError(advice(absent))
        _announce("with apt" + " and sudo" * bool(sudo), system, say)
        apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        _call([*apt, "update"], system, may_fail=True)  # One dead source must not stop the others.
        _call([*apt, "install", "--yes", "--no-install-recommends", *(str(need.apt) for need in system)], system)
    if python := [need for need in absent if need.pip]:
        _announce(f"into {sys.prefix}", python, say)
        uv = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
        pip = [uv, "pip", "install", "--python", sys.executable] if uv else [sys.executable, "-m", "pip", "install"]
        _call([*pip, "--quiet", *(requirement(str(need.pip)) for need in python)], python)


def _announce(how: str, needs: list[Need], say: Callable[[str], None]) -> None:
    say(f"Installing {how}:")
    for need in needs:
        say(f"  {need.apt or need.pip}, which {need.purpose}")


def _call(command: list[str], needs: list[Need], may_fail: bool = False) -> None:
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode and not may_fail:
        raise NttbenchError(f"the installation failed, so these are still {advice(needs)}")
