"""Input past a limit is refused in one line, and input up to it is read."""

import json
import os
import subprocess
import threading

import pytest
from pydantic import ValidationError

from figures import measured, saved
from nttbench import limits
from nttbench.catalog.boards import find_board
from nttbench.catalog.cores import find_cores
from nttbench.catalog.kernels.loading import load_manifest
from nttbench.errors import UsageError
from nttbench.files import read_text
from nttbench.results import Results, load_results
from nttbench.riscv.isa import Isa
from support import NTTBENCH, ROOT, nttbench, write

KERNEL = 'ring = { n = 8, q = 17 }\nsources = ["k.c"]\n%s\n[ops.ntt]\nsymbol = "f"\n'
RUN = ("run", "--core", "picorv32-im", "--ring", "8,17", "--kernel", "*/ref")
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def refused(read, *arguments):
    with pytest.raises(UsageError) as caught:
        read(*arguments)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def kernel(folder, keys):
    return load_manifest(write(folder, {"kernel.toml": KERNEL % keys, "k.c": ""}) / "kernel.toml", [])[0]


def test_a_file_is_read_up_to_its_limit(tmp_path):
    path = write(tmp_path, {"x": "1234"}) / "x"
    assert read_text(path, 4) == "1234"
    assert "larger than the limit of 3 bytes" in refused(read_text, path, 3)


@pytest.mark.parametrize("command", [(*RUN, "--input"), ("table",)])
def test_an_endless_device_is_refused(command):
    (line,) = nttbench(*command, "/dev/zero", status=2).stderr.splitlines()
    assert "/dev/zero is larger than the limit" in line


def test_a_named_pipe_without_a_writer_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "no program writes" in refused(read_text, tmp_path / "pipe")


def test_a_pipe_may_have_a_slow_writer(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PIPE_SECONDS", 0)
    os.mkfifo(tmp_path / "pipe")
    writer = os.open(tmp_path / "pipe", os.O_RDWR)

    def finish():
        os.write(writer, b"1 2")
        os.close(writer)

    threading.Timer(0.1, finish).start()
    assert read_text(tmp_path / "pipe") == "1 2"


BAD_KEYS = {
    "size": ("#" * limits.MANIFEST_BYTES, "larger than the limit"),
    "nested lists": ("x = " + "[" * 2000 + "]" * 2000, "nested more than 32"),
    "nested tables": ("x = " + "{a = " * 40 + "1" + "}" * 40, "nested more than 32"),
    "dotted key": ("only" + ".a.\"b\" . 'c'" * 15_000 + " = 1", "nested more than 32"),
    "decimal": ("layers = " + "9" * 5000, "more than 300 digits"),
    "hexadecimal": ("layers = 0x" + "f" * 5000, "layers: an integer has more than 300 digits"),
    "keys": ("".join(f"defines.A{k} = 1\n" for k in range(1001)), "defines: a table has more than 1,000 keys"),
    "items": ("flags = [" + "''," * 10_001 + "]", "flags: a list has more than 10,000 items"),
    "integers": ("flags = [" + "1," * 32_769 + "]", "flags: a list has more than 32,768 integers"),
    "NUL in a flag": (r'flags = ["-g\u0000"]', "flags.0: a string holds a NUL"),
    "NUL in a key": (r'only."\u0000" = {}', "only: a string holds a NUL"),
    "line break in a flag": (r'flags = ["-DA=1\n+1"]', "line break"),
    "line break in a macro": (r'defines.A = "1\n+1"', "line break"),
    "no-break space": ("layers =\xa03", r"in `layers =\xa03`"),
    "pattern": ('only."' + "[" * 30_000 + '*" = {}', "more than 255 characters"),
    "terms": ('constants.A = "' + "1+" * 2000 + '1"', "more than 500 numbers"),
    "signs": ('constants.A = "' + "-" * 20_000 + '1"', "more than 10,000 characters"),
    "brackets": ('constants.A = "' + "-" * 290 + "(" * 199 + '1"', "cannot evaluate"),
    "subscripts": ('constants.A = "q' + "[1]" * 160 + '"', "cannot evaluate"),
    "tower": ('constants.A = "2^9^9^9"', "out of range"),
    "product": ('tables.t = { length = "' + "2^2000*" * 9 + '1", value = 1 }', "more than 4,096 bits"),
    "entries": ("".join(f"tables.t{k} = {{ length = 131072, value = 1 }}\n" for k in range(33)), "entries together"),
}


@pytest.mark.parametrize("case", BAD_KEYS)
def test_a_manifest_past_a_limit_is_refused_by_name(case, tmp_path):
    keys, words = BAD_KEYS[case]
    message = refused(kernel, tmp_path, keys)
    assert "kernel.toml" in message
    assert words in message


@pytest.mark.parametrize(
    ("formula", "value"), [("1+" * 249 + "1", 250 % 17), ("-" * 499 + "1", 16)], ids=["sum", "signs"]
)
def test_the_longest_formula_is_evaluated(formula, value, tmp_path):
    assert kernel(tmp_path, f'constants.A = "{formula}"').constants == {"A": value}


@pytest.mark.parametrize("keys", [r'defines.A = "1\n`include \"x\""', r'verilator_flags = ["a\nb"]', r'name = "a\nb"'])
def test_a_line_break_in_a_core_is_refused(keys, tmp_path):
    write(tmp_path, {"core.toml": f'isa = "rv32i"\nbackend = "spike"\n{keys}'})
    assert r"\n" in refused(find_cores, str(tmp_path))


def test_a_device_name_cannot_carry_tcl(tmp_path):
    write(tmp_path, {"board.toml": 'family = "xc7"\ndevice = "x [exit]"\npins = "p.xdc"\noscillator_mhz = 100'})
    assert "device: String should match" in refused(find_board, str(tmp_path))


def test_a_long_wrong_instruction_set_is_refused():
    assert "not a supported" in refused(Isa.parse, "rv32i" + "z" * 5000 + "!")


@pytest.mark.parametrize(("option", "words"), [("-DA=1\n+1", "--define: "), ("--name=\udcff", "not UTF-8")])
def test_an_option_that_cannot_stay_one_word_is_refused(option, words):
    (line,) = nttbench(*RUN, "--input=x", option, status=2).stderr.splitlines()
    assert words in line


def test_a_message_quotes_input_briefly_and_without_control_characters():
    (line,) = nttbench(*RUN, "--input=x", "--march=\x1b[2J" + "a" * 50_000, status=2).stderr.splitlines()
    assert line.isprintable()
    assert len(line) < 1100
    assert "not a supported instruction set" in line


def test_a_results_file_of_empty_objects_is_refused_unparsed(tmp_path):
    write(tmp_path, {"r.json": "[" + "{}," * limits.RESULTS_BRACKETS})
    assert "lists and objects" in refused(load_results, tmp_path / "r.json")


def test_a_results_file_with_a_huge_object_is_refused(tmp_path):
    path = saved(tmp_path / "r.json", measured(ring={str(k): 0 for k in range(1001)}))
    assert "more than 1,000 keys" in refused(load_results, path)


def test_a_list_of_faults_is_checked_only_up_to_the_first():
    record = measured().model_dump() | {"checked": {"core": [0] * 100}}
    with pytest.raises(ValidationError) as caught:
        Results.model_validate({"measurements": [record] * 100})
    assert caught.value.error_count() == 1


def test_an_unknown_field_may_nest_up_to_the_limit(tmp_path):
    def holding(depth):
        return write(tmp_path, {"r.json": f'{{"format": 1, "measurements": [], "x": {"[" * depth}{"]" * depth}}}'})

    assert json.dumps(load_results(holding(32) / "r.json").x).count("[") == 32
    assert "nested more than 32" in refused(load_results, holding(33) / "r.json")


def test_an_ascii_locale_changes_no_byte_of_a_table(tmp_path):
    path = saved(tmp_path / "größe.json", measured(), measured("s/größe", 500))
    command = [NTTBENCH, "table", path, "--kernel", "s/größe"]
    done = subprocess.run(command, capture_output=True, env=os.environ | ASCII_LOCALE, check=True)
    assert "s/größe" in done.stdout.decode()
    assert "2.00\N{MULTIPLICATION SIGN}" in done.stdout.decode()


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs" / "limits.md").read_text()
    for name, value in vars(limits).items():
        if name.endswith("_BYTES"):
            assert f" {value >> 20} MiB" in manual or f" {value >> 10} KiB" in manual, name
        elif name.isupper():
            assert f"{value:,} " in manual, name
