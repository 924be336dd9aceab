"""Installing, against stand-ins for apt-get and sudo."""

import os
import shutil

import pytest

from nttbench.errors import NttbenchError
from nttbench.toolchain import needs
from nttbench.toolchain.install import install
from support import nttbench

WANTED = [needs.GCC, needs.VERILATOR]


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Empties the PATH, and gives a function that puts a program on it. Each logs how it was called."""
    (tmp_path / "env").symlink_to(shutil.which("env"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def add(name, script=""):
        (tmp_path / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {tmp_path}/log\n{script}\n')
        (tmp_path / name).chmod(0o755)

    return add


@pytest.mark.parametrize(("user", "first"), [(0, "apt-get"), (1000, "sudo")])
def test_it_says_what_and_why_first_and_uses_sudo_only_when_not_root(user, first, program, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    for name in ("apt-get", "sudo", "riscv-none-elf-gcc"):
        program(name)
    said = []
    install(WANTED, lambda line: said.append((line, (tmp_path / "log").exists())))
    assert ("  verilator, which turns a core's RTL into a simulator", False) in said
    last = (tmp_path / "log").read_text().splitlines()[-1]
    assert last.startswith(first)
    assert last.endswith("--no-install-recommends verilator")


def test_tools_on_the_path_are_left_alone(program, tmp_path):
    for name in ("apt-get", "riscv32-unknown-elf-gcc", "verilator"):
        program(name)
    install(WANTED, pytest.fail)
    assert not (tmp_path / "log").exists()


@pytest.mark.parametrize("apt", [None, "exit 100"])
def test_without_a_working_apt_it_names_what_to_install(apt, program):
    if apt:
        program("apt-get", apt)
    with pytest.raises(NttbenchError, match="apt-get install gcc-riscv64-unknown-elf verilator"):
        install(WANTED, print)


def test_bench_and_doctor_name_all_that_is_missing_at_once(tmp_path):
    bench = nttbench("bench", "--core=picorv32-im", status=1, env={"PATH": str(tmp_path)})
    doctor = nttbench("doctor", status=1, env={"PATH": str(tmp_path)})
    for said in (bench.stderr, doctor.stdout):
        assert said.count("gcc-riscv64-unknown-elf") == 1
        assert "verilator" in said


def test_doctor_shows_versions_and_paths():
    said = nttbench("doctor").stdout
    assert needs.GCC.version() in said
    assert str(needs.VERILATOR.path()) in said
