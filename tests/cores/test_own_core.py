"""A user's own core: SERV from examples/, and one wrapper with a planted fault of each kind."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from nttbench.catalog.cores import CoreSection, builtin_cores, find_cores
from nttbench.catalog.file_lists.reader import FileListSection
from nttbench.errors import UsageError
from nttbench.files import build_dir, exclusive
from nttbench.measure.measure import measure
from nttbench.rtl.core import describe_rtl
from support import ROOT, SMALL_RING, job, nttbench, refusal, routine, write

SERV = ROOT / "examples" / "serv"
FAULTS = {
    "HeldInReset": ("core", "never retired an instruction"),
    "NoRetire": ("core", "never retired an instruction"),
    "WordPc": ("core", "none of the firmware's; the last o_retire_pc was 0x1000"),
    "NextPc": ("core", "shows a load or store at PC"),
    "PcPlus4": ("core", "the retirement port "),
    "RetiresTwice": ("core", "which is no jump"),
    "DropsProducts": ("core", "(kernel), which is no jump, to"),
    "DeafToStores": ("core", "stopped retiring instructions after PC"),
    "StillCycles": ("clocks", "cycle counter stands still"),
    "StillInstret": ("clocks", "instruction counter stands still"),
    "SlowCycles": ("clocks", "two clocks disagree"),
    "Finishes": ("simulator", "$finish"),
    "Crashes": ("simulator", "SIGSEGV (Segmentation fault) and left no record\n  its last output:\n    last words"),
}
NUMBERS = {name: number for number, name in enumerate(["Sound", "Inhibited", *FAULTS])}
BODY = "nop\nmul t0, t0, t0\nret"
MANIFEST = r"""name = "planted"
isa = "rv32im"
sources = ['rtl\my wrapper.v', "rtl/sound*.v"]
include = ["my headers"]
package = { name = "pythondata-cpu-picorv32", sources = ["verilog/picorv32.v"] }
defines = { RISCV_FORMAL = 1 }
counters = "user"
"""


def from_windows(text):
    return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()


@pytest.fixture(scope="module")
def planted():
    """Saved on Windows, with spaces in its names. It stays in the build folder, so that it is built once."""
    sound = (ROOT / "cores/picorv32/nttbench_core.v").read_text()
    texts = {
        "core.toml": MANIFEST,
        "rtl/my wrapper.v": (ROOT / "tests/cores/planted/nttbench_core.v").read_text(),
        "rtl/sound.v": sound.replace("module nttbench_core", "module sound_core"),
        "my headers/faults.svh": "".join(f"localparam integer {name} = {n};\n" for name, n in NUMBERS.items()),
    }
    folder, files = build_dir("test designs", "my core"), {name: from_windows(text) for name, text in texts.items()}
    with exclusive("planted-core"):
        if any(not (folder / name).is_file() or (folder / name).read_bytes() != files[name] for name in files):
            write(folder, files)
    return folder


@pytest.fixture
def with_fault(planted, tmp_path, monkeypatch):
    def make(name):
        """The fault's number is in the image too, as runs are cached by their image."""
        monkeypatch.setenv("FAULT", str(NUMBERS[name]))
        return routine(tmp_path / name, f"{BODY}\nli t0, {NUMBERS[name]}", str(planted))

    return make


def test_a_core_saved_on_windows_under_names_with_spaces_gives_the_same_figure(with_fault, tmp_path):
    own, builtin = measure(with_fault("Sound")), measure(routine(tmp_path / "builtin", BODY))
    assert (own.core, own.cycles, own.instret) == ("planted", builtin.cycles, builtin.instret)


def test_counters_that_reset_to_inhibited_are_started(with_fault):
    assert measure(with_fault("Inhibited")).cycles == measure(with_fault("Sound")).cycles


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_in_the_wrapper_is_named(name, with_fault):
    error = refusal(with_fault(name))
    assert error.cause == FAULTS[name][0]
    assert FAULTS[name][1] in error.message


@pytest.mark.parametrize(("key", "value", "csr"), [("counters", "machine", "minstret"), ("traps", "mtvec", "mtvec")])
def test_a_csr_that_the_core_lacks_points_to_the_manifest(key, value, csr, tmp_path):
    empty = routine(tmp_path, "ret")
    error = refusal(replace(empty, core=replace(empty.core, spec=empty.core.spec.model_copy(update={key: value}))))
    assert error.cause == "core"
    assert csr in error.message.split("\n")[0]
    assert "core.toml" in error.message


def test_the_manual_has_every_key():
    manual = (ROOT / "docs/own-core.md").read_text()
    assert [
        key for key in (*CoreSection.model_fields, *FileListSection.model_fields) if f"| `{key}` |" not in manual
    ] == []


def test_serv_runs_from_the_command_line_and_retires_what_spike_does(tmp_path):
    out = tmp_path / "serv.json"
    nttbench("bench", "--core", SERV, "--core", "spike-rv32i", "--ring", SMALL_RING, "--edges", "basic", "--out", out)
    results = {(m["core"], m["kernel"], m["op"]): m for m in json.loads(out.read_text())["measurements"]}
    on_serv = [key for key in results if key[0] == "serv"]
    assert on_serv
    for key in on_serv:
        assert results[key]["instret"] == results["spike-rv32i", *key[1:]]["instret"]
        assert results[key]["cycles"] > 32 * results[key]["instret"]
        assert results[key]["setup"]["rtl"].startswith("pythondata-cpu-serv ")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("sb zero, 35(a0)", "past the end of the array, to a[8], at PC"),
        ("lw t0, 1(a0)", "misaligned load at PC"),
        ("ecall", "environment call at PC"),
        ("j .", "no return within the cycle limit"),
    ],
)
def test_a_kernels_fault_is_named_through_rvfi(body, words, tmp_path):
    error = refusal(routine(tmp_path, f"{body}\nret", str(SERV), max_cycles=20_000))
    assert words in error.message
    assert "(kernel)" in error.message


def changed_serv(tmp_path, file, old, new):
    folder = shutil.copytree(SERV, tmp_path / "my serv")
    assert old in (folder / file).read_text()
    (folder / file).write_text((folder / file).read_text().replace(old, new))
    return folder


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("o_retire_load = rvfi_rmask != 0;", "o_retire_load = ;", "my serv/nttbench_core.v:"),
        ("module nttbench_core", "module top", "nttbench_core"),
        ("o_trap", "o_fault", "o_trap"),
    ],
)
def test_rtl_that_does_not_build_is_refused_with_the_error_first(old, new, words, tmp_path):
    error = refusal(job(str(changed_serv(tmp_path, "nttbench_core.v", old, new)), kernel="ml-kem/ref"))
    first, second, *_ = error.message.split("\n")
    assert first == "the simulator does not build"
    assert "%Error" in second
    assert words in second


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("traps =", "trap =", "unknown key 'trap'; did you mean 'traps'?"),
        ('isa = "rv32i"', "", "isa: Field required"),
        ('"rv32i"', '"arm"', "'arm' is not a supported instruction set"),
        ('"soc"', '"mine"', "counters: Input should be 'user', 'machine' or 'soc'"),
        ('"soc"', '"soc', "line 8"),
        ('"nttbench_core.v"', '"a**.v"', "no RTL file"),
        ("traps =", 'include = ["absent"]\ntraps =', "no include folder"),
        ("traps =", "min_wait_states = 2\ntraps =", "set `wait_states`, now 1,"),
        ("traps =", 'name = ["a"]\ntraps =', "name: Input should be a valid string"),
        ("traps =", "slow = true\ntraps =", "mtvec"),
        ("traps =", "variants.big.isaa = 1\ntraps =", "variant big: unknown key 'isaa'"),
        ('"nttbench_core.v"', '"rtl/**/*.v"', "only the file's name"),
        ("traps =", "monitor_address = 4\ntraps =", "monitor_address: "),
        ("traps =", 'file_list = "serv.f"\ntraps =', "file_list: Input should be a table"),
        ("traps =", "variants = 3\ntraps =", "one table for each variant"),
    ],
)
def test_a_bad_manifest_is_wrong_usage(old, new, words, tmp_path):
    with pytest.raises(UsageError) as caught:
        find_cores(str(changed_serv(tmp_path, "core.toml", old, new)))
    assert words in str(caught.value)
    assert "my serv" in str(caught.value)


def test_a_folder_without_a_manifest_or_sources_says_so(tmp_path):
    assert "no core.toml" in nttbench("bench", "--core", tmp_path, status=2).stderr
    write(tmp_path, {"core.toml": 'isa = "rv32i"'})
    assert "`sources` must name" in nttbench("bench", "--core", tmp_path, status=2).stderr


def test_each_variant_is_a_core_with_the_common_keys(tmp_path):
    variants = 'parameters = { A = 1 }\n[variants.one]\n[variants.two]\nisa = "rv32ic"\nparameters = { B = 2 }\n#'
    one, two = find_cores(str(changed_serv(tmp_path, "core.toml", "max_cycles", variants)))
    assert (one.name, str(one.isa), one.spec.parameters) == ("one", "rv32i", {"A": 1})
    assert (two.name, str(two.isa), two.spec.parameters) == ("two", "rv32ic", {"A": 1, "B": 2})


def test_a_result_depends_on_an_included_header(planted, tmp_path):
    copy = shutil.copytree(planted, tmp_path / "copy")
    (core,), (same,) = find_cores(str(planted)), find_cores(str(copy))
    assert describe_rtl(same) == describe_rtl(core)
    write(copy, {"my headers/faults.svh": ""})
    assert describe_rtl(same) != describe_rtl(core)


def test_a_core_may_have_a_built_in_name_and_its_hash_tells_whether_it_is_that_core(tmp_path):
    (example,) = find_cores(str(SERV))
    assert (example.name, describe_rtl(example)) == ("serv", describe_rtl(builtin_cores()["serv"]))
    (mine,) = find_cores(str(changed_serv(tmp_path, "core.toml", "traps =", 'name = "picorv32-i"\ntraps =')))
    assert mine.name == "picorv32-i"
    assert describe_rtl(mine) != describe_rtl(builtin_cores()["picorv32-i"])


@pytest.mark.parametrize("command", ["bench", "synth"])
def test_two_cores_of_one_command_need_two_names(command):
    said = nttbench(command, "--core", "serv", "--core", SERV, status=2).stderr
    assert "two different cores are called serv" in said


def test_a_core_that_retires_two_needs_the_second_slots_ports(tmp_path):
    wider = changed_serv(tmp_path, "core.toml", "traps =", "retire_width = 2\ntraps =")
    assert "o_retire2" in refusal(job(str(wider), kernel="ml-kem/ref")).message


@pytest.mark.parametrize(
    ("value", "cores"), [("my serv:two", ["my serv:two"]), ("serv:a rocket", ["serv:a", "rocket"])]
)
def test_make_passes_on_a_variant_of_a_folder(value, cores, tmp_path):
    write(tmp_path, {"my serv/core.toml": "", "serv/core.toml": "", "make/none.mk": ""})
    command = [
        "make",
        "--no-print-directory",
        "-n",
        "-f",
        ROOT / "Makefile",
        "bench",
        "READY=",
        "DEV_READY=unused",
        f"CORE={value}",
    ]
    shown = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"--core='(.*?)'", shown.splitlines()[-1]) == cores


@pytest.fixture(scope="module")
def ibex_by_the_manual(tmp_path_factory):
    """Ibex's wrapper, with the RVFI mapping of the manual in place of its own."""
    mapping = re.search(r"```verilog\n(// Ibex sets.*?)```", (ROOT / "docs/own-core.md").read_text(), re.DOTALL)[1]
    folder = shutil.copytree(ROOT / "cores/ibex", tmp_path_factory.mktemp("ibex") / "ibex")
    wrapper = (folder / "nttbench_core.sv").read_text().partition("  // Ibex sets")[0]
    for old, new in {
        "rvfi_wmask;": "rvfi_mem_rmask, rvfi_mem_wmask; wire [31:0] rvfi_pc_rdata, rvfi_mem_addr;",
        "(o_retire_pc)": "",
        "(o_retire_addr)": "",
        "(rvfi_wmask)": ", .rvfi_mem_rmask",
    }.items():
        assert old in wrapper
        wrapper = wrapper.replace(old, new)
    return write(folder, {"nttbench_core.sv": f"{wrapper}{mapping}endmodule\n"})


@pytest.mark.slow
def test_the_manuals_rvfi_mapping_suits_ibex(ibex_by_the_manual, tmp_path):
    mine = f"{ibex_by_the_manual}:ibex-maxperf"
    own, builtin = (measure(job(core, kernel="ml-kem/ref", edges="basic")) for core in (mine, "ibex-maxperf"))
    assert (own.cycles, own.instret) == (builtin.cycles, builtin.instret)
    assert "to a[8]" in refusal(routine(tmp_path, "sb zero, 35(a0)\nret", mine)).message
    for load in ("c.lw a0, 4(a1)", "lbu a0, 4(a1)"):
        assert "address is 0x00000004" in refusal(routine(tmp_path, f"li a1, 0\n{load}\nret", mine)).message


@pytest.mark.slow
def test_the_handler_is_reached_by_a_core_that_rounds_mtvec_down(tmp_path):
    folder = shutil.copytree(ROOT / "cores/ibex", tmp_path / "ibex")
    for file, old, new in (("core.toml", '"pin"', '"mtvec"'), ("nttbench_core.sv", "rvfi_valid && rvfi_trap", "0")):
        write(folder, {file: (folder / file).read_text().replace(old, new)})
    error = refusal(routine(tmp_path / "kernel", "nop\necall\nret", f"{folder}:ibex-small", max_cycles=3_000))
    assert "environment call at PC" in error.message
