"""The example kernels, by the commands that the docs give."""

import re
import shlex

import pytest

from support import ROOT, nttbench

PAGE = (ROOT / "docs" / "kernels.md").read_text().replace("\\\n", "")
COMMANDS = re.findall(r"^nttbench (bench .*examples/.*)", PAGE, re.M)


def cycles(table, kernel):
    return int(re.search(rf"^{kernel} +ntt +([\d,]+)", table, re.M)[1].replace(",", ""))


@pytest.mark.parametrize(("index", "scheme", "name"), [(0, "ml-dsa", "my_ntt"), (1, "ml-kem", "my-asm")])
def test_an_example_stands_beside_the_reference_and_beats_it(index, scheme, name):
    table = nttbench(*shlex.split(COMMANDS[index]), cwd=ROOT).stdout
    assert cycles(table, f"{scheme}/{name}") < cycles(table, f"{scheme}/ref")
