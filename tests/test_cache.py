"""The cache never serves a stale figure, and survives neighbours and kills."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nttbench.cache import Cache, build_once
from nttbench.files import BUILD_DIR_VARIABLE, code_digest, shipped, write_atomically
from nttbench.image.build import build_image
from nttbench.measure import measure as measuring
from nttbench.measure.measure import measure
from nttbench.ring import oracle
from support import SMALL_RING, job, nttbench, refusal, routine, small_kernel, write


@pytest.fixture
def empty_build(tmp_path, monkeypatch):
    monkeypatch.setenv(BUILD_DIR_VARIABLE, str(tmp_path / "build"))
    return tmp_path / "build"


def instret(folder, body, **options):
    return measure(routine(folder, body, "spike-rv32im", **options)).instret


def rewrite(path, text):
    """With the same size and time stamp, as `cp -p` or a quick editor would leave it."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_repeat_starts_no_program_and_still_checks(monkeypatch):
    small = job("spike-rv32im", ring=SMALL_RING, kernel="*/ref")
    first = measure(small)
    with monkeypatch.context() as without:
        without.delattr(subprocess, "Popen")
        assert measure(small) == first
    monkeypatch.setattr(oracle, "expected_output", lambda *_: (1,) * 8)
    assert refusal(small).cause == "wrong-result"


def test_a_changed_source_or_flag_is_measured_again(tmp_path):
    assert instret(tmp_path, "nop\nret") == 3
    assert instret(tmp_path, "ret\nnop") == 2
    assert [instret(tmp_path, ".rept N\nnop\n.endr\nret", cflags=f"-DN={n}") for n in (1, 2)] == [3, 4]


@pytest.mark.parametrize("directive", ['#include "part.inc"', '.include "part.inc"'])
def test_a_changed_header_is_measured_again(directive, tmp_path):
    write(tmp_path, {"part.inc": "nop\nret\n"})
    assert instret(tmp_path, directive) == 3
    rewrite(tmp_path / "part.inc", "ret\nnop\n")
    assert instret(tmp_path, directive) == 2


def test_a_new_header_that_hides_the_old_one_is_seen(tmp_path):
    write(tmp_path, {"far/part.h": "nop\n"})
    assert instret(tmp_path, '#include "part.h"\nret', include=tmp_path / "far") == 3
    write(tmp_path, {"part.h": "nop\nnop\n"})
    assert instret(tmp_path, '#include "part.h"\nret', include=tmp_path / "far") == 4


def test_a_replaced_compiler_is_seen(tmp_path):
    gcc, real = tmp_path / "riscv64-unknown-elf-gcc", shutil.which("riscv64-unknown-elf-gcc")
    for count in (1, 2):
        gcc.write_text(f'#!/bin/sh\nexec {real} -DN={count} "$@"\n')
        gcc.chmod(0o755)
        assert instret(tmp_path, ".rept N\nnop\n.endr\nret", compiler=str(gcc)) == 2 + count


def test_changed_rtl_is_simulated_again(tmp_path):
    core = shutil.copytree(shipped("cores", "picorv32"), tmp_path / "core")
    manifest = (core / "core.toml").read_text().partition("[variants")[0]
    write(core, {"core.toml": f'isa = "rv32i"\n{manifest}'})
    before = measure(routine(tmp_path, "slli t0, t0, 31\nret", str(core)))
    wrapper = core / "nttbench_core.v"
    rewrite(wrapper, wrapper.read_text().replace("BARREL_SHIFTER  = 0", "BARREL_SHIFTER  = 1"))
    after = measure(routine(tmp_path, "slli t0, t0, 31\nret", str(core)))
    assert (before.cycles, after.cycles) == (11 + 14, 11 + 4)
    assert before.setup.rtl != after.setup.rtl


def test_kernels_share_one_simulator_and_inputs_one_image(tmp_path):
    one, other = job(kernel="ml-kem/ref"), job(kernel="ml-dsa/ref")
    assert (
        measuring.backend_for(one.system, one.site).cache_key
        == measuring.backend_for(other.system, other.site).cache_key
    )
    assert build_image(one).folder != build_image(other).folder


def test_damaged_entries_and_images_are_made_again(tmp_path, empty_build):
    assert instret(tmp_path, "nop\nret") == 3
    for damage in (lambda data: data[: len(data) // 2], lambda data: data.replace(b"A", b"B")):
        for pattern in ("cache/runs/*", "cache/builds/*", "images/*/image.*"):
            for path in empty_build.glob(pattern):
                path.write_bytes(damage(path.read_bytes()))
            assert instret(tmp_path, "nop\nret") == 3


def test_a_file_that_is_saved_during_a_build_is_built_again(tmp_path, empty_build):
    source = write(tmp_path, {"source": "old"}) / "source"

    def build(folder):
        shutil.copy(source, folder / "made")
        subprocess.run(["sh", "-c", 'sleep 0.02; printf new > "$0"', source], check=True)
        return [source]

    assert [(build_once("x", "recipe", build, ["made"]) / "made").read_text() for _ in range(2)] == ["old", "new"]


def test_a_kill_in_mid_write_leaves_the_old_file_and_no_lock(tmp_path, empty_build):
    cache = Cache("test", str)
    cache.store("key", "old")
    script = """
import os, pathlib
from nttbench.cache import Cache, build_once
def half(path, data):
    open(path, "wb").write(data[:5])
    os.kill(os.getpid(), 9)
pathlib.Path.write_bytes = half
build_once("x", "recipe", lambda folder: Cache("test", str).store("key", "new"), [])
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == -9
    assert cache.load("key") == "old"
    assert (build_once("x", "recipe", lambda folder: [write(folder, {"made": "!"})], ["made"]) / "made").exists()


def test_a_failed_write_keeps_the_old_file(tmp_path):
    write(tmp_path, {"results.json": "old"})
    with pytest.raises(TypeError):
        write_atomically(tmp_path / "results.json", "not bytes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_two_runs_at_once_on_an_empty_cache_write_equal_files(tmp_path, empty_build):
    def run(name):
        nttbench("bench", "--core", "spike-rv32im", "--kernel", "ml-*/ref", "--out", tmp_path / name)
        return (tmp_path / name).read_bytes()

    with ThreadPoolExecutor() as pool:
        one, other = pool.map(run, ["one.json", "other.json"])
    assert one == other
    assert len(list(empty_build.glob("images/*"))) == 4


def test_a_header_that_appears_is_seen_wherever_the_preprocessor_looks(tmp_path):
    body = '#include <far.h>\n#if __has_include("config.h")\nnop\n#endif\nret'
    flags = f"-I {tmp_path}/first -isystem{tmp_path}/second -isystem {tmp_path}/third"
    counts = []
    for name, text in {"third/far.h": "", "second/far.h": "nop", "config.h": ""}.items():
        write(tmp_path, {name: text})
        counts.append(instret(tmp_path, body, cflags=flags))
    assert counts == [2, 3, 4]


def test_a_key_cannot_name_a_module_that_does_not_exist():
    assert code_digest("cache") != code_digest("ring")
    with pytest.raises(LookupError, match="no module moved/away"):
        code_digest("cache", "moved/away")


@pytest.mark.parametrize("options", [{"compiler": "clang"}, {"cflags": "-flto"}, {}], ids=["clang", "lto", "gcc"])
def test_a_file_that_inline_assembly_takes_in_is_measured_again(options, tmp_path):
    ahead = f'__asm__(".section .rodata.zero\\n.globl zero\\nzero: .incbin \\"{tmp_path}/zero.bin\\"\\n.text");'
    after = f'extern const char zero[]; a[0] += zero[0]; __asm__(".include \\"{tmp_path}/part.inc\\"");'
    kernel = small_kernel(tmp_path, after=after, ahead=ahead, core="spike-rv32im", **options)
    write(tmp_path, {"zero.bin": b"\0", "part.inc": "nop\n"})
    before = measure(kernel).instret
    write(tmp_path, {"part.inc": "nop\nnop\n"})
    assert measure(kernel).instret == before + 1
    write(tmp_path, {"zero.bin": b"\1"})
    assert refusal(kernel).cause == "wrong-result"


def test_a_new_library_in_an_earlier_folder_is_linked(tmp_path):
    counts = []
    for folder, body in (("late", "ret"), ("early", "nop\nret")):
        write(tmp_path, {f"{folder}/helper.s": f".globl helper\nhelper: {body}\n"})
        script = "$0-as -march=rv32im -mabi=ilp32 helper.s -o helper.o && $0-ar rc libhelper.a helper.o"
        subprocess.run(["sh", "-c", script, "riscv64-unknown-elf"], cwd=tmp_path / folder, check=True)
        flags = f"-L{tmp_path}/early -L{tmp_path}/late -Wl,-u,helper -lhelper"
        counts.append(instret(tmp_path / "kernel", "j helper", cflags=flags))
    assert counts == [3, 4]
