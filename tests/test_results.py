import codecs
import json
import re

import pytest

from figures import measured, parsed, results, saved
from nttbench.errors import UsageError
from nttbench.results import Failure, Measurement, Stored, load_results, save_results
from support import ROOT, nttbench

FROZEN = ROOT / "tests" / "data" / "format-1.json"  # Users hold files like it. Never write it again.


def test_a_file_of_format_1_still_opens():
    table = parsed(nttbench("table", FROZEN, "--format", "csv").stdout)
    assert [table[0][name] for name in ("kernel", "picorv32-im cycles")] == ["ml-kem/ref", "98536"]
    loaded = load_results(FROZEN)
    assert loaded.failures[0].cause == "wrong-result"
    assert not any(record.model_extra for record in (*loaded.measurements, *loaded.failures, *loaded.syntheses))


def test_a_synthesis_of_format_1_still_opens_and_joins_its_core():
    path = FROZEN.with_name("format-1-synthesis.json")
    assert not any(record.model_extra for record in load_results(path).syntheses)
    cores = parsed(nttbench("table", path, "--format", "csv").stdout)
    assert [(row["family"], row["LUTs"], row["Fmax, MHz"]) for row in cores] == [
        ("ecp5", "2635", "84.9"),
        ("xc7", "1431", ""),
    ]
    joined = parsed(nttbench("table", FROZEN, path, "--format", "csv", "--metric", "area").stdout)
    assert joined[0]["picorv32-im LUTeq"] == str(2635 + 4 * 100 + 150)


def test_the_fewest_fields_make_a_table(tmp_path):
    counts = dict.fromkeys(("cycles", "instret", "code_bytes", "table_bytes", "stack_bytes"), 5)
    path = tmp_path / "least.json"
    path.write_text(json.dumps({"format": 1, "measurements": [{"kernel": "a/b", "op": "ntt", "core": "c"} | counts]}))
    assert parsed(nttbench("table", path, "--format", "csv").stdout) == [
        {"kernel": "a/b", "op": "ntt", "c cycles": "5"}
    ]


def test_saving_keeps_every_field_even_an_unknown_one(tmp_path):
    original = results(measured("s/größe", energy=[1, 2])).model_copy(update={"comment": "mine"})
    save_results(original, tmp_path / "r.json")
    assert load_results(tmp_path / "r.json").model_dump() == original.model_dump()


def test_a_byte_order_mark_and_crlf_change_nothing(tmp_path):
    path = tmp_path / "r.json"
    path.write_bytes(codecs.BOM_UTF8 + FROZEN.read_bytes().replace(b"\n", b"\r\n"))
    assert load_results(path) == load_results(FROZEN)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged: not JSON at line 4"),
        (lambda text: "", "damaged: not JSON"),
        (lambda text: "[]", "not a results file"),
        (lambda text: "[" * 100_000, "nesting"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "format 2, newer than 1; upgrade"),
        (lambda text: text.replace('"format": 1', '"format": "1"'), "not a results file"),
        (lambda text: text.replace('"instret":200,', ""), "record 1 of measurements (s/ref ntt small), instret: Field"),
        (lambda text: text.replace('"setup":', '"setup":null,"x":'), "ntt small), setup: Input should be an object"),
        (lambda text: text.replace('"failures": []', '"failures": null'), "failures: Input should be a list"),
        (lambda text: text.replace('"failures": []', '"failures": [1]'), "record 1 of failures: Input should be an"),
        (lambda text: text.replace('"clock_mhz":null', '"clock_mhz":1e-320'), "setup.clock_mhz"),
        (lambda text: text.replace('"clock_mhz":null', '"clock_mhz":0'), "clock_mhz"),
        *(
            (lambda text, bad=bad: text.replace(":1000,", f":{bad},"), "damaged")
            for bad in ("-1", "true", '"12"', "1.5", "NaN", "9" * 400, "9" * 5000)
        ),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(tmp_path, damage, message):
    path = saved(tmp_path / "r.json", measured())
    path.write_text(damage(path.read_text()))
    with pytest.raises(UsageError, match=rf"r\.json.*{re.escape(message)}"):
        load_results(path)


def test_the_manual_explains_every_field():
    manual = (ROOT / "docs" / "results-format.md").read_text()
    fields = {name for model in (*Stored.__subclasses__(), Measurement, Failure) for name in model.model_fields}
    assert "accel_cycles" in fields
    assert [name for name in sorted(fields) if f"`{name}`" not in manual] == []
