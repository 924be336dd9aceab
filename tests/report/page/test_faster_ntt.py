import re
from xml.etree import ElementTree

import pytest

from figures import measured, study, synthesised, whole
from nttbench.report.page.page import as_html, as_markdown, as_svg, gather
from nttbench.report.study.area_time import Fpga

SWAPS = [whole(), whole(ntt="r/fast", ntt_cycles=50_000), whole(ntt="unit", ntt_cycles=2_000)]
RINGS = [measured(), measured("s/fast", 200), measured(core="big"), synthesised()]


def material(*records, headline=None):
    found = study(*records)
    return gather(found, Fpga(found.syntheses), headline)


def sections(*records):
    return dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", as_markdown(material(*records)), re.MULTILINE))


def test_swaps_that_all_lose_are_not_said_to_save():
    section = sections(whole(), whole(ntt="r/slow", ntt_cycles=300_000))["What does a faster NTT buy?"]
    assert "No swap is faster" in section
    assert "best swap" not in section


def test_whole_schemes_change_no_other_section():
    others = [*SWAPS, *(whole(core="big", op=op) for op in ("keygen", "decaps")), measured("keccak/ref", op="permute")]
    before, after = sections(*RINGS), sections(*RINGS, *others)
    assert "The best swap of each operation saves 19.8%." in after.pop("What does a faster NTT buy?")
    del before["How each figure was measured"], after["How each figure was measured"]
    assert before == after
    assert as_svg(material(*RINGS)) == as_svg(material(*RINGS, *others))


def test_each_part_of_a_bar_is_as_long_as_its_cycles_and_the_bound_has_no_ntt():
    plot = ElementTree.fromstring(as_svg(material(*SWAPS)))
    bars = {}
    for part in (rect for rect in plot.iterfind(".//{*}rect") if len(rect)):
        name, share = re.match(r"kem/ref encaps, (.*): (\w+) takes", part[0].text).groups()
        bars.setdefault(name, {})[share] = float(part.get("width"))
    unit = bars["ref (own)"]["Keccak"] / 600
    lengths = {name: sum(parts.values()) / unit for name, parts in bars.items()}
    assert lengths == pytest.approx({"ref (own)": 1000, "fast": 850, "unit": 802, "zero-cycle NTT": 800}, abs=1)
    assert "0.80M, saves 20.0%" in [text.text for text in plot.iterfind(".//{*}text")]


def test_the_headline_core_comes_first_even_if_it_ran_only_whole_schemes():
    page = as_html(material(*RINGS, *SWAPS, whole(core="third"), headline="third"))
    assert re.findall("Where the cycles go on (\\w+)</figcaption>", page) == ["third", "small"]


@pytest.mark.parametrize(
    "record",
    [
        SWAPS[1],
        whole(cycles=None, facts={"breakdown": None}),
        measured("keccak/ref", op="permute"),
        measured(op="sign"),
    ],
)
def test_a_single_measurement_makes_a_page(record):
    assert record.kernel in as_html(material(record))


def test_users_words_stay_text():
    name = '"><script>\x00'
    job = {"kernel": f"{name}/{name}", "core": name, "own": name + "/own"}
    made = material(whole(ntt=job["own"], **job), whole(ntt=name, facts={"adapted": [name], "by_name": True}, **job))
    for text in (as_html(made), as_markdown(made), as_svg(made)):
        assert "script" in text
        assert text.count("<script>") == text.count("</script>") <= 1
