"""`nttbench bench --scheduler` on a real cluster."""

import json
import logging
import os
import re
import shutil
import signal
import socket
import subprocess
import uuid
from pathlib import Path

import pytest

from loopback import Cluster, can_hide_files, install, wait_for, without
from nttbench.files import shipped
from nttbench.sweep.cluster.workers import Workers
from nttbench.toolchain import needs
from support import NTTBENCH, nttbench

CHEAP = ["--core", "spike-rv32im", "--ring", "16,97", "--op", "ntt"]
pytestmark = pytest.mark.needs("spike")
needs_hiding = pytest.mark.skipif(not can_hide_files(), reason="this machine allows no mount namespace")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        cluster.add_worker("steady")
        cluster.joined("steady")
        yield cluster


@pytest.fixture
def home(cluster):
    """A folder of the user's, which no worker can see."""
    folder = cluster.private / f"my files {uuid.uuid4().hex[:6]}"
    folder.mkdir()
    return folder


@pytest.fixture
def extra_worker(cluster):
    started = []

    def start(name, **environment):
        started.append(cluster.add_worker(name, **environment))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def own_build(home):
    return {"NTTBENCH_BUILD_DIR": str(home / "build")}


def on_both(cluster, home, *arguments, status=0):
    """Runs on the cluster and then here, requires equal results, and returns them with the cluster run's messages."""
    there = ["--scheduler", cluster.address, "--out", "there.json"]
    remote = nttbench("bench", *arguments, *there, status=status, cwd=home, env=own_build(home))
    assert remote.stdout == same_here(home, arguments, status).stdout
    return json.loads((home / "there.json").read_text()), remote.stderr


def same_here(home, arguments, status=0):
    local = nttbench("bench", *arguments, "--out", "here.json", status=status, cwd=home)
    assert (home / "there.json").read_bytes() == (home / "here.json").read_bytes()
    return local


def in_background(cluster, home, *arguments):
    command = [NTTBENCH, "bench", *arguments, "--scheduler", cluster.address, "--out", "there.json"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=home, env=os.environ | own_build(home), **pipes)


def write_kernel(folder, name, before="", after=""):
    """The reference transform as a user's kernel, with more code around it."""
    shutil.copytree(shipped("firmware", "kernels", "generic"), folder)
    manifest = (folder / "kernel.toml").read_text().replace('name = "ref"', f'name = "{name}"')
    (folder / "kernel.toml").write_text(re.sub(r"(?m)^(sources|dot|matvec) = .*\n", "", manifest))
    (folder / "ntt.c").write_text(
        before + shipped("firmware", "kernels", "common", "reduced_ntt.c").read_text() + after
    )
    return folder


def spike_that(folder, does):
    """A PATH whose Spike gives the real one's version, and then runs this line of shell."""
    folder.mkdir()
    script = f'#!/bin/sh\n[ "$1" = --help ] || {{ {does}; }}\nexec "{needs.SPIKE.path()}" "$@"\n'
    (folder / "spike").write_text(script)
    (folder / "spike").chmod(0o755)
    return f"{folder}:{os.environ['PATH']}"


@needs_hiding
def test_a_worker_cannot_see_the_clients_files(cluster, home):
    seen_by_worker = Path(f"/proc/{cluster.workers['steady'].pid}/root")
    assert (seen_by_worker / cluster.folder.relative_to("/")).is_dir()
    for path in (home, shipped("firmware", "kernels")):
        assert not (seen_by_worker / path.relative_to("/")).exists()


def test_workers_prove_and_send_a_counterexample_home(cluster, home):
    write_kernel(home / "right", "right")
    rare = "\nvoid wrapped(uint32_t *a) { int hit = a[1] == 55 && a[2] == 66; ntt(a); a[0] ^= hit; }\n"
    manifest = write_kernel(home / "wrong", "wrong", after=rare) / "kernel.toml"
    manifest.write_text(manifest.read_text().replace('symbol = "ntt"', 'symbol = "wrapped"'))
    results, messages = on_both(cluster, home, *CHEAP, "--source", "right", "--source", "wrong", status=1)
    assert [m["kernel"].partition("/")[2] for m in results["measurements"] if m["proved"]] == ["right"]
    assert results["failures"][0]["counterexample"][1:3] == [55, 66]
    assert "--source wrong --input" in messages


@pytest.mark.slow
def test_workers_measure_a_users_whole_scheme_and_a_users_transform_in_ours(cluster, home):
    shutil.copytree(shipped("firmware", "whole"), home / "whole")
    shutil.copytree(shipped("firmware", "kernels", "ml-kem"), home / "transform")
    for manifest, name in ((home / "whole" / "ml-kem", "mine"), (home / "transform", "my-ntt")):
        text = (manifest / "kernel.toml").read_text()
        (manifest / "kernel.toml").write_text(text.replace('name = "ref"', f'name = "{name}"'))
    chosen = ["--scheme", "ml-kem-512", "--kernel", "*/ref", "--source", "whole/ml-kem", "--ntt", "transform"]
    results, messages = on_both(cluster, home, "--core", "spike-rv32im", *chosen, "--op", "keygen", "--no-prove")
    rows = {(m["kernel"], m["ntt"]) for m in results["measurements"]}
    assert {("ml-kem-512/ref", "ml-kem/my-ntt"), ("ml-kem-512/mine", "ml-kem/ref")} <= rows
    assert "run on this machine" not in messages


def test_no_logger_of_dasks_adds_its_tracebacks_to_our_messages(cluster):
    Workers(cluster.address, {}, b"", print).close()
    names = [name for name in logging.root.manager.loggerDict if name.startswith(("distributed", "tornado"))]
    assert "distributed.client" in names
    assert [name for name in names if logging.getLogger(name).isEnabledFor(logging.ERROR)] == []


def test_built_in_kernels_come_from_the_workers_installation_and_resume_from_the_clients_cache(cluster, home):
    sweep = [*CHEAP, "--kernel", "*/ref", "--compiler", "gcc", "--compiler", "clang", "-O1"]
    results, _ = on_both(cluster, home, *sweep)
    assert len(results["measurements"]) == 2
    assert not (home / "build" / "images").exists()

    shutil.rmtree(cluster.folder / "steady" / "images")
    nttbench("bench", *sweep, "--scheduler", cluster.address, "--out", "there.json", cwd=home, env=own_build(home))
    assert cluster.images("steady") == []
    assert (home / "there.json").read_bytes() == (home / "here.json").read_bytes()


def test_a_kernel_travels_with_all_that_it_reads_and_so_do_its_failures(cluster, home):
    files = {
        "common/up.h": '#ifdef __OPTIMIZE_SIZE__\n#include "deep/small.h"\n#endif\n',
        "common/deep/small.h": "",
        "common/macros.inc": '.macro blob\n.incbin "../common/blob.bin"\n.endm\n',
        "common/blob.bin": "12345678",
        "option/by_option.h": "",
        "flag/by_flag.h": "",
        "common/secret.txt": "not read by the kernel",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    good = write_kernel(
        home / "good", "good", '#include "../common/up.h"\n#include <by_option.h>\n#include <by_flag.h>\n'
    )
    (good / "data.s").write_text('\ufeff.include "../common/macros.inc"\r\n.section .rodata\r\nblob\r\n')
    write_kernel(home / "wrong", "wrong", "#define ntt right\n", "#undef ntt\nvoid ntt(ntt_element *a) { a[0] = 1; }\n")
    write_kernel(home / "broken", "broken", "#error planted\n")
    sources = [word for name in ("good", "wrong", "broken") for word in ("--source", name)]

    sweep = [*CHEAP, "--kernel", "*/ref", *sources, "-I", "option", "--cflags", "-Iflag", "-Os"]
    results, said = on_both(cluster, home, *sweep, status=1)

    assert [m["kernel"] for m in results["measurements"]] == ["ring-16-97/ref", "ring-16-97/good"]
    assert [f["cause"] for f in results["failures"]] == ["compile", "wrong-result"]
    assert "this machine" not in said
    assert not (home / "build" / "cache" / "runs").exists()
    arrived = {path.name for path in (cluster.folder / "steady" / "parcels").rglob("*")}
    assert {"small.h", "blob.bin", "by_flag.h"} <= arrived
    assert "secret.txt" not in arrived


@pytest.mark.slow
@needs_hiding
def test_a_kernel_that_builds_into_other_code_on_a_worker_runs_here(cluster, home):
    (home / "slow.h").write_text('#define PAUSE "nop"\n')
    before = f'#if __has_include("{home}/slow.h")\n#include "{home}/slow.h"\n#else\n#define PAUSE ""\n#endif\n'
    after = "#undef ntt\nvoid ntt(ntt_element *a) { __asm__(PAUSE); right(a); }\n"
    write_kernel(home / "absolute", "absolute", before + "#define ntt right\n", after)
    _, said = on_both(cluster, home, *CHEAP, "--kernel", "*/ref", "--source", "absolute")
    assert "absolute ntt on spike-rv32im and any like it run on this machine: its files build into something" in said


def test_a_worker_killed_in_mid_job_costs_no_figure(cluster, home, extra_worker):
    busy = cluster.folder / "busy"
    doomed = extra_worker("doomed", PATH=spike_that(cluster.folder / "hangs", f'touch "{busy}"; exec sleep 100'))
    cluster.joined("doomed")
    sweep = [*CHEAP, "--kernel", "*/ref", "-O1", "-O2", "-O3", "-Os"]
    with in_background(cluster, home, *sweep) as client:
        wait_for(busy.exists)
        doomed.kill()
        said = client.stderr.read()
    assert client.returncode == 0, said
    assert not (home / "build" / "images").exists()
    same_here(home, sweep)


def test_unlike_workers_are_named_and_give_no_figure(cluster, home, extra_worker):
    edited = install(cluster.folder / "edited")
    with (edited / "nttbench/data/firmware/runtime/driver.S").open("a") as file:
        file.write("\n")
    tools = cluster.folder / "other tools"
    tools.mkdir()
    gcc = needs.GCC.path()
    (tools / gcc.name).write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec echo gcc 99\nexec {gcc} "$@"\n')
    (tools / "spike").write_text("#!/bin/sh\necho Spike 0.1\n")
    for program in tools.iterdir():
        program.chmod(0o755)
    unlike = {
        "release": ({"PYTHONPATH": edited}, r"nttbench: .* there, .* here"),
        "tools": ({"PATH": f"{tools}:{os.environ['PATH']}"}, r"gcc: gcc 99 there, .*\n  spike: Spike 0.1 there"),
    }
    for name, (environment, _) in unlike.items():
        extra_worker(name, **environment)
    addresses = {name: cluster.joined(name) for name in unlike}

    sweep = [*CHEAP, "--kernel", "*/ref", "-O1", "-O2", "--scheduler", cluster.address]
    said = nttbench("bench", *sweep, env=own_build(home)).stderr

    for name, (_, fault) in unlike.items():
        assert re.search(rf"not using worker {addresses[name]}:\n  {fault}", said), said
        assert cluster.images(name) == []


@pytest.mark.slow
def test_a_broken_worker_and_one_without_nttbench_cost_no_figure(cluster, home, extra_worker):
    extra_worker("empty", PYTHONPATH=cluster.folder / "absent")
    extra_worker("broken", PATH=spike_that(cluster.folder / "crashes", "exit 7"))
    empty, broken = cluster.joined("empty"), cluster.joined("broken")
    _, said = on_both(cluster, home, *CHEAP, "--kernel", "*/ref", "-O1", "-O2", "-O3", "-Os")
    assert f"not using worker {empty}:\n  nttbench: none there" in said
    assert f"tried elsewhere, after {broken}: Spike ended with status 7" in said


def test_a_cluster_without_workers_is_refused(tmp_path):
    with Cluster(tmp_path) as empty:
        assert "has no workers" in nttbench("bench", *CHEAP, "--scheduler", empty.address, status=1).stderr


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        said = nttbench("bench", *CHEAP, "--scheduler", address, status=1).stderr
    assert said.startswith(f"nttbench: no Dask scheduler answers at {address}")


def test_only_a_cluster_needs_dask(tmp_path):
    without("dask", tmp_path)
    no_dask = {"PYTHONPATH": f"{without('distributed', tmp_path)}:{os.environ.get('PYTHONPATH', '')}"}
    assert "instructions" in nttbench("bench", *CHEAP, "--kernel", "*/ref", env=no_dask).stdout
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert "`cluster` extra" in nttbench("bench", *CHEAP, "--scheduler", address, status=1, env=no_dask).stderr


def test_a_sweep_of_which_nothing_can_travel_is_refused():
    boom = ["--core", "boom", "--boom-sim", "/bin/true", *CHEAP[2:]]
    assert "cannot travel" in nttbench("bench", *boom, "--scheduler", "", status=2).stderr


def test_an_empty_address_is_wrong_usage():
    assert "such as tcp://HOST:8786" in nttbench("bench", *CHEAP, "--scheduler", "", status=2).stderr


@pytest.mark.slow
def test_a_chipyard_simulator_stays_on_this_machine(cluster, home):
    simulator = home / "simulator-chipyard.harness-SmallBoomV3Config"
    simulator.write_text("#!/bin/sh\nexit 3\n")
    simulator.chmod(0o755)
    boom = ["--core", "boom", "--boom-sim", simulator, "--kernel", "*/ref"]
    results, said = on_both(cluster, home, *CHEAP, *boom, status=1)
    assert "on boom and any like it run on this machine" in said
    assert "status 3" in results["failures"][0]["message"]


@pytest.mark.slow
def test_a_worker_whose_built_in_kernel_is_edited_in_mid_job_gives_no_figure(cluster, home, extra_worker):
    edited = install(cluster.folder / "edited later")
    source = edited / "nttbench/data/firmware/kernels/common/reduced_ntt.c"
    extra_worker("editor", PYTHONPATH=edited, PATH=spike_that(cluster.folder / "edits", f'echo >> "{source}"'))
    address, before = cluster.joined("editor"), set(cluster.images("steady"))
    levels = [f"-O{level}" for level in "0123sg"]
    _, said = on_both(cluster, home, *CHEAP, "--op", "intt", "--kernel", "*/ref", "--cflags", "-DNEW", *levels)
    assert f"not using worker {address}:\n  nttbench:" in said
    assert len(set(cluster.images("steady")) - before) == 12


@pytest.mark.slow
def test_a_core_of_the_users_travels(cluster, home):
    core = shutil.copytree(shipped("cores", "picorv32"), home / "core")
    manifest = (core / "core.toml").read_text().partition("[variants")[0]
    (core / "core.toml").write_text(f'name = "mine"\nisa = "rv32i"\n{manifest}')
    (home / "outside.vh").write_text("// read through ../\n")
    wrapper = core / "nttbench_core.v"
    wrapper.write_text('`include "../outside.vh"\n' + wrapper.read_text())
    results, said = on_both(cluster, home, "--core", "core", *CHEAP[2:], "--kernel", "*/ref", "-O2", "-Os")
    assert [m["core"] for m in results["measurements"]] == ["mine", "mine"]
    assert "this machine" not in said
    assert len(list((cluster.folder / "steady" / "simulators").glob("*/simulator"))) == 1


@pytest.mark.slow
def test_a_sweep_outlives_its_last_worker_and_keeps_its_figures_when_the_scheduler_goes(tmp_path):
    def read_until(text):
        assert any(re.search(text, line) for line in client.stderr)

    rings = [word for q in (97, 193, 257, 353, 449, 577, 641, 673) for word in ("--ring", f"16,{q}")]
    with Cluster(tmp_path) as cluster:
        first = cluster.add_worker("first")
        cluster.joined("first")
        with in_background(cluster, cluster.private, "--core", "spike-rv32im", *rings, "-O1", "-O2") as client:
            read_until("^1 of")
            first.send_signal(signal.SIGKILL)
            read_until("has gone; waiting")
            cluster.add_worker("second")
            read_until("^8 of")
            cluster.scheduler.kill()
            said = client.stderr.read()
    assert client.returncode == 1
    assert "Traceback" not in said
    assert f"lost the scheduler at {cluster.address}" in said
    assert len(json.loads((cluster.private / "there.json.partial").read_text())["measurements"]) >= 8
