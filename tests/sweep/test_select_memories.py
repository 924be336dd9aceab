"""Which memories the options and a manifest give a core, and which they refuse."""

import pytest

from nttbench.catalog.cores import find_cores
from nttbench.errors import UsageError
from nttbench.results import MemoryTiming
from nttbench.sweep.batch import settings
from nttbench.sweep.cluster.packed_job import pack_core, pack_job
from nttbench.sweep.plan import plan
from nttbench.sweep.select_cores import one_system
from nttbench.sweep.selection import Selection
from support import job, nttbench, write


def jobs(*cores, **options):
    return plan(Selection(core=cores, kernel=["ml-kem/ref"], op=["ntt"], **options)).jobs


def memory(core):
    return core.spec.wait_states, core.spec.memory_ports, core.spec.fetch_wait_states


def own_core(folder, keys):
    write(folder, {"core.toml": f'isa = "rv32i"\nsources = ["core.v"]\n{keys}\n', "core.v": ""})
    (core,) = find_cores(str(folder))
    return core


@pytest.mark.parametrize("core", ["ibex-small", "ibex-maxperf", "cv32e40p", "cv32e40x"])
def test_an_obi_core_has_an_sram_on_each_port(core):
    assert memory(job(core, kernel="ml-kem/ref").core) == (0, "separate", 0)


def test_a_sweep_gives_a_flash_only_to_separate_ports_and_names_each_setting():
    swept = jobs("ibex-small", memory_ports=["shared", "separate"], fetch_wait_states=[0, 2, 2])
    assert [memory(each.core) for each in swept] == [(0, "shared", 0), (0, "separate", 0), (0, "separate", 2)]
    assert [*map(str, settings(swept))] == [
        "shared ports",
        "separate ports, 0 fetch wait states",
        "separate ports, 2 fetch wait states",
    ]


def test_spike_stands_beside_a_core_with_a_flash():
    assert [each.core.name for each in jobs("ibex-small", "spike-rv32im", fetch_wait_states=[1])] == [
        "ibex-small",
        "spike-rv32im",
    ]


def test_a_plain_bus_is_shared_already():
    (shared,), (usual,) = jobs("picorv32-im", memory_ports=["shared"]), jobs("picorv32-im")
    assert memory(shared.core) == memory(usual.core) == (1, "shared", 0)


@pytest.mark.parametrize(
    ("cores", "options", "words"),
    [
        (["picorv32-im"], {"fetch_wait_states": [0]}, "does not apply to picorv32-im, as it has no fetch port"),
        (["ibex-small", "vexriscv"], {"fetch_wait_states": [2]}, "does not apply to vexriscv"),
        (["spike-rv32im"], {"fetch_wait_states": [2]}, "--fetch-wait-states does not apply to spike-rv32im"),
        (["spike-rv32im"], {"memory_ports": ["shared"]}, "--memory-ports does not apply to spike-rv32im"),
        (["picorv32-im"], {"memory_ports": ["separate"]}, "has one bus"),
        (["ibex-small"], {"memory_ports": ["shared"], "fetch_wait_states": [2]}, "its ports are shared"),
        (["ibex-small"], {"memory_ports": ["seperate"]}, "separate"),
        (["ibex-small"], {"fetch_wait_states": [-1]}, "0 to 255 fetch wait states, not -1"),
        (["ibex-small"], {"fetch_wait_states": [256]}, "0 to 255 fetch wait states, not 256"),
        (["ibex-small"], {"board": "icebreaker", "port": "virtual"}, "add --memory-ports shared"),
    ],
)
def test_a_memory_that_the_core_cannot_have_is_refused(cores, options, words):
    with pytest.raises(UsageError, match=words):
        jobs(*cores, **options)


@pytest.mark.parametrize("command", ["bitstream", "flash", "emulate"])
def test_the_commands_of_a_board_refuse_a_flash_without_a_fetch_port(command):
    done = nttbench(command, "--board=ulx3s", "--core=picorv32-im", "--fetch-wait-states=1", status=2)
    assert "it has no fetch port" in done.stderr


def test_a_bitstream_takes_the_memory_that_is_asked_for():
    assert memory(one_system("ibex-small", MemoryTiming()).core) == (0, "separate", 0)
    assert memory(one_system("ibex-small", MemoryTiming(1, None, 3)).core) == (1, "separate", 3)
    assert memory(one_system("ibex-small", MemoryTiming(ports="shared")).core) == (0, "shared", 0)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("", (1, "shared", 0)),
        ('bus = "obi"', (0, "separate", 0)),
        ('bus = "obi"\nwait_states = 1\nmemory_ports = "shared"', (1, "shared", 0)),
        ('bus = "obi"\nfetch_wait_states = 3', (0, "separate", 3)),
    ],
)
def test_a_manifest_sets_the_default_memory(keys, expected, tmp_path):
    assert memory(own_core(tmp_path, keys)) == expected


def test_sharing_the_ports_takes_away_a_manifests_flash(tmp_path):
    assert memory(own_core(tmp_path, 'bus = "obi"\nfetch_wait_states = 3').with_memory_ports("shared")) == (
        0,
        "shared",
        0,
    )


@pytest.mark.parametrize(
    "keys",
    [
        'memory_ports = "separate"',
        "fetch_wait_states = 1",
        'bus = "obi"\nmemory_ports = "shared"\nfetch_wait_states = 1',
    ],
)
def test_a_manifest_cannot_have_a_port_that_its_wrapper_lacks(keys, tmp_path):
    with pytest.raises(UsageError, match='bus = "obi"'):
        own_core(tmp_path, keys)


def test_a_job_reaches_a_worker_with_its_memory():
    sent = job("ibex-small", kernel="ml-kem/ref", wait_states=1, fetch_wait_states=2)
    assert memory(pack_job(sent, pack_core(sent.system)).open().core) == (1, "separate", 2)
