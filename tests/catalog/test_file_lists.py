"""Verilator's -f lists: what they give to a design, however they are written and saved."""

import shutil

import pytest

from nttbench.catalog.cores import find_cores
from nttbench.catalog.file_lists.reader import FileListSection, read_file_list
from nttbench.catalog.system import System
from nttbench.errors import UsageError
from nttbench.files import BUILD_DIR_VARIABLE
from nttbench.rtl.bundle import bundle
from nttbench.rtl.core import core_design, describe_rtl
from nttbench.rtl.dependencies import design_files
from nttbench.sweep.cluster.packed_job import pack_core
from nttbench.toolchain.needs import python_package
from support import write

FILES = dict.fromkeys(["a.v", "b.sv", "my rtl/c.v", "lib/d.v", "waivers.vlt", "old.vhd"], "")
# In the form that FuseSoC gives a list.
FROM_FUSESOC = r"""--Mdir .
--cc
-LDFLAGS "-pthread -lutil"
-CFLAGS -Ilib
+incdir+lib
waivers.vlt
a.v
b.sv
--top-module bench
--exe
bench/main.cpp
-GDEPTH=8192
-DRVFI=1
-DNAME=\"mine\"
--trace-fst --x-assign unique -Wall -Wno-BLKANDNBLK --unroll-count 72 -j 4
"""


def listed(folder, text, more=None, **keys):
    write(folder, {**FILES, "files.f": text, **(more or {})})
    return read_file_list(FileListSection(**{"path": "files.f", **keys}), folder)


def names(paths, folder):
    return [str(path.resolve().relative_to(folder)) for path in paths]


def test_a_list_from_fusesoc_gives_its_design_and_not_its_test_bench(tmp_path):
    found = listed(tmp_path, FROM_FUSESOC)
    assert names(found.sources, tmp_path) == ["waivers.vlt", "a.v", "b.sv"]
    assert names(found.folders, tmp_path) == ["lib"]
    assert (found.defines, found.parameters) == ({"RVFI": "1", "NAME": '"mine"'}, {"DEPTH": 8192})
    assert found.options == ("-Wno-BLKANDNBLK", "--unroll-count", "72")


@pytest.mark.parametrize(
    "text",
    [
        "a.v lib/d.v",
        "\ufeffa.v\r\nlib/d.v\r\n",
        "// it's \"all\n# here\na.v  // b.sv\n/* b.sv\n*/ lib//d.v/* b.sv */ # b.sv",
        "a.v \\\n  lib\\d.v",
        '"a.v" ./lib/../lib/d.v a.v',
        "-v lib/d.v a.v",
        "a.v d.v -y lib",
        "$TOP/a.v ${TOP}/$(LIB)/d.v",
        "a.v -F lib/beside.f",
        "-F lib/variable.f -f lib/from_the_top.f -f lib/from_the_top.f",
        "a.v tb/absent.sv $UNSET/tb/other.sv lib/d.v",
    ],
)
def test_each_way_to_write_a_list_gives_the_same_files(tmp_path, monkeypatch, text):
    monkeypatch.setenv("LIB", "lib")
    monkeypatch.setenv("TOP", "/elsewhere")
    nested = {"lib/beside.f": "d.v", "lib/from_the_top.f": "lib/d.v", "lib/variable.f": "${TOP}/a.v"}
    found = listed(tmp_path, text, nested, variables={"TOP": "."}, exclude=["tb/*"])
    assert names(found.sources, tmp_path) == ["a.v", "lib/d.v"]


@pytest.mark.parametrize("text", ['"my rtl/c.v"', r"my\ rtl/c.v", '-I"my rtl" c.v'])
def test_a_path_may_hold_a_space(tmp_path, text):
    assert names(listed(tmp_path, text).sources, tmp_path) == ["my rtl/c.v"]


def test_paths_start_where_the_lists_own_flow_runs(tmp_path):
    found = listed(tmp_path, "", {"sim/files.f": "a.v"}, path="sim/files.f", start=".")
    assert found.sources == (tmp_path / "a.v",)


def test_macros_and_parameters_have_the_values_that_verilator_gives_them(tmp_path):
    found = listed(tmp_path, "a.v +define+A+B=8'hff+C -UC -DD=1+1 -GE=8'hf_f -GF=0x10 -GG=010 -pvalue+H=-1")
    assert found.defines == {"A": "", "B": "8'hff", "D": "1+1"}
    assert found.parameters == {"E": 255, "F": 16, "G": 8, "H": -1}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("absent.v", "no file .*absent.v\n.*`start`"),
        pytest.param("x" * 5000, "no file", id="long name"),
        ("-f absent.f", "cannot read .*absent.f"),
        ("-f files.f", "includes itself"),
        ("${UNSET}/a.v", r"\$\{UNSET\} is not set\n.*variables"),
        ('a.v\n"b.sv', 'line 2: the " is never closed'),
        ("lib/*.v", r"line 1: the /\* is never closed; .* no wildcards"),
        ("a.v -D FAST=1", "in -D, '' is no name"),
        ("a.v -Gcpu.WIDTH=1", "'cpu.WIDTH' is no name"),
        ("a.v -y", "-y needs a value"),
        ('-GFILE=\\"rom.hex\\"', "no integer\n.*exclude"),
        ("old.vhd", "VHDL"),
        ("", "names no RTL file"),
        ("a.v".encode("utf-16-le"), "UTF-8"),
    ],
)
def test_a_bad_list_is_wrong_usage_that_names_it(tmp_path, text, words):
    with pytest.raises(UsageError, match=words) as caught:
        listed(tmp_path, text)
    assert "files.f" in str(caught.value)


def test_a_list_that_is_a_link_to_itself_cannot_be_read(tmp_path):
    (tmp_path / "loop.f").symlink_to("loop.f")
    with pytest.raises(UsageError, match="cannot read"):
        listed(tmp_path, "-f loop.f")


def test_a_parameter_of_over_32_bits_reaches_the_wrapper_whole(mine):
    write(mine.parent, {"core/files.f": "top.v -GBASE=64'h1_0000_0000"})
    assert ".BASE(33'd4294967296)" in core_design(*find_cores(str(mine))).defines["CORE_PARAMETERS"]


@pytest.mark.parametrize(
    ("core", "path", "variables"),
    [
        ("cv32e40p", "cv32e40p_manifest.flist", {"DESIGN_RTL_DIR": "rtl"}),
        ("cv32e40x", "cv32e40x_manifest.flist", {"DESIGN_RTL_DIR": "rtl"}),
        ("ibex", "rtl/ibex_core.f", {}),
    ],
)
def test_a_cores_own_list_is_read_whole(core, path, variables):
    home = python_package(f"pythondata-cpu-{core}", "has the list").path() / "system_verilog"
    lines = [line for line in (home / path).read_text().split("\n") if line.endswith(".sv") and line[0] != "/"]
    found = read_file_list(FileListSection(path=path, variables=variables), home)
    assert [source.name for source in found.sources] == [line.rpartition("/")[2] for line in lines] != []


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """A core whose RTL lies outside its folder, and is reached through the environment."""
    monkeypatch.setenv("RTL", str(tmp_path / "home/rtl"))
    files = {
        "core/core.toml": 'isa = "rv32i"\nsources = ["top.v"]\nparameters = { B = 3 }\nfile_list.path = "files.f"',
        "core/top.v": "module nttbench_core; cpu cpu (); endmodule",
        "core/files.f": "+incdir+$RTL/big -DFAST=1 -GA=1 -GB=2 $RTL/cpu.v",
        "rtl/cpu.v": '`include "size.vh"\nmodule cpu; endmodule',
        "rtl/size.vh": "// the default",
        "rtl/big/size.vh": "// big",
    }
    return write(tmp_path / "home", files) / "core"


def test_synthesis_gets_the_lists_files_macros_parameters_and_search_order(mine):
    sources = bundle(core_design(*find_cores(str(mine))))
    assert b"`define FAST 1\n" in sources.files["design.sv"]
    assert sources.parameters == {"A": 1, "B": 3}
    (cpu,) = (text for name, text in sources.files.items() if name.endswith("cpu.v"))
    assert sources.files[cpu.split(b'"')[1].decode()] == b"// big"


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("files.f", "FAST=1", "FAST=0"),
        ("files.f", "A=1", "A=0"),
        ("../rtl/cpu.v", ";", " ;"),
        ("../rtl/big/size.vh", "b", ""),
    ],
)
def test_a_result_depends_on_all_that_the_list_gives(mine, file, old, new):
    before = describe_rtl(*find_cores(str(mine)))
    write(mine, {file: (mine / file).read_text().replace(old, new)})
    assert describe_rtl(*find_cores(str(mine))) != before


def test_the_listed_files_reach_a_worker_that_lacks_the_lists_variable(mine, tmp_path, monkeypatch):
    monkeypatch.setenv(BUILD_DIR_VARIABLE, str(tmp_path / "build"))
    (core,) = find_cores(str(mine))
    at_home, sent = design_files(core_design(core)).key, pack_core(System(core))
    shutil.rmtree(mine.parent)
    monkeypatch.delenv("RTL")
    assert design_files(core_design(sent.files.open().core)).key == at_home


@pytest.mark.parametrize(("option", "found"), [("", []), ("-y $RTL", ["fpu.v"])])
def test_a_module_beside_the_listed_files_is_read_only_if_the_list_searches_there(mine, option, found):
    """CV32E40P's list leaves out its FPU's wrapper, which does not compile without the FPU."""
    files = {"../rtl/cpu.v": "module cpu; if (0) fpu fpu (); endmodule", "../rtl/fpu.v": "import absent::*;"}
    write(mine, files | {"files.f": f"$RTL/cpu.v {option}"})
    assert [module.name for module in design_files(core_design(*find_cores(str(mine)))).modules] == found


def test_a_list_among_the_sources_is_pointed_to_its_own_key(mine):
    write(mine, {"core.toml": 'isa = "rv32i"\nsources = ["top.v", "files.f"]'})
    with pytest.raises(UsageError, match=r"files.f is a file list; .* \[file_list\]"):
        find_cores(str(mine))
