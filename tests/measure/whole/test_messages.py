"""Signing over many messages."""

from dataclasses import replace

import pytest

from nttbench.backends.registry import backend_for
from nttbench.image.build import build_image
from nttbench.measure.measure import measure
from nttbench.measure.runs import checked_calls, request_for
from planted_schemes import planted
from support import job, nttbench, refusal

SIGN = {"kernel": "ml-dsa-44/ref", "op": "sign", "core": "spike-rv32im"}
SIGNED = "bool is_signed = false;\n\n    if (context_length"


def over(chosen, messages):
    return replace(chosen, options=replace(chosen.options, messages=messages))


def with_statement(folder, statement):
    return planted(folder, file="ml-dsa/sign.c", old=SIGNED, new=f"{statement}\n{SIGNED}", **SIGN)


def later_calls(chosen, count):
    image, backend, workload = build_image(chosen), backend_for(chosen.system, chosen.site), chosen.workload
    pairs = [(workload.random_input("random-2"), workload.numbered_input(number)) for number in range(count)]
    return [checked_calls(chosen, image, backend, pair, request_for(chosen, *pair))[1].count.instret for pair in pairs]


def assert_is_of_later_calls(chosen, count):
    seen, expected = measure(over(chosen, count)).whole.over_messages, later_calls(chosen, count)
    assert (seen.count, seen.min, seen.max) == (count, min(expected), max(expected))
    assert abs(seen.mean - sum(expected) / count) <= 0.5


@pytest.mark.needs("spike")
def test_the_figures_are_of_the_first_messages():
    assert_is_of_later_calls(job(**SIGN), 4)


@pytest.mark.slow
@pytest.mark.needs("spike")
def test_what_only_a_first_call_does_is_not_counted(tmp_path):
    assert_is_of_later_calls(with_statement(tmp_path, "static volatile int warm; while (warm < 1000) warm++;"), 3)


@pytest.mark.slow
@pytest.mark.needs("spike")
def test_a_signer_that_remembers_its_key_is_timed_on_a_new_one(tmp_path):
    statement = "static uint8_t known; if (known != sk[0]) for (volatile int i = 0; i < 1000; i++); known = sk[0];"
    assert_is_of_later_calls(with_statement(tmp_path, statement), 2)


@pytest.mark.slow
@pytest.mark.needs("spike")
def test_one_wrong_signature_costs_the_figure(tmp_path):
    chosen = with_statement(tmp_path, "if (message_length == 32 && message[0] == 2) message_length--;")
    assert "wrong result for input message-2" in refusal(over(chosen, 4)).message


@pytest.mark.parametrize(
    ("kernel", "count", "words"), [("ml-kem-512", 5, "no job here signs"), ("ml-dsa-44", 10_001, "10000")]
)
def test_messages_that_cannot_be_signed_are_wrong_usage(kernel, count, words):
    arguments = ("bench", "--core", "picorv32-im", "--kernel", kernel, "--messages", count)
    assert words in nttbench(*arguments, status=2).stderr
