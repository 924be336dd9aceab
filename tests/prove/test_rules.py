"""Every symbolic rule against the concrete semantics, on random programs over inputs of random ranges.

After each instruction the form must equal the word for every sample, and every interval must hold its value.
"""

import random

import pytest

from nttbench.prove.claim import Imprecise
from nttbench.prove.symbolic.algebra import Algebra
from nttbench.prove.symbolic.bounds import tighten
from nttbench.prove.symbolic.forms import InputAtom, NameAtom, cone, constant, evaluate
from nttbench.prove.symbolic.naming import Habit, Naming
from nttbench.prove.symbolic.words import Words
from nttbench.riscv.operands import signed
from nttbench.riscv.semantics import conditions, operations

Q = 97
COMMON = ["add", "sub", "mul", "mulh", "mulhu", "sra", "srl", "sll", "and", "slt", "sltu", "rem", "choice", "reduce"]


def number(rng, xlen):
    near_power = (1 << rng.randrange(xlen)) + rng.choice([-1, 0, 0, 1])
    options = [rng.randrange(4), rng.randrange(xlen), xlen - 1, Q, near_power, rng.getrandbits(rng.randint(1, xlen))]
    return signed(rng.choice(options) * rng.choice([1, 1, -1]), xlen)


class Program:
    """`values` pairs each form with the word that it stands for on each sample."""

    def __init__(self, seed, xlen):
        self.rng = rng = random.Random(seed)
        self.xlen, self.radix = xlen, 1 << xlen
        self.algebra = Algebra()
        self.words, self.naming = Words(self.algebra, xlen), Naming(self.algebra, Q, Habit.EAGER)
        ends = [sorted([low := number(rng, xlen), rng.choice([number(rng, xlen), low + 1, low + 5])]) for _ in "ab"]
        inputs = [InputAtom(k, *pair) for k, pair in enumerate(ends)]
        self.samples = [{atom: self.sample(atom) for atom in inputs} for _ in range(24)]
        self.values = [(atom.form(), [sample[atom] % self.radix for sample in self.samples]) for atom in inputs]

    def sample(self, atom):
        value = self.rng.choice(
            [atom.low, atom.high, number(self.rng, self.xlen), self.rng.randint(atom.low, atom.high)]
        )
        return min(max(value, atom.low), atom.high)

    def operand(self, share_of_constants):
        if self.rng.random() < share_of_constants:
            return self.fixed(number(self.rng, self.xlen))
        return self.rng.choice(self.values[-3:] if self.rng.random() < 0.6 else self.values)

    def fixed(self, value):
        return constant(value), [value % self.radix] * len(self.samples)

    def apply(self, name, a, b):
        words = [operations(self.xlen)[name](x, y) for x, y in zip(a[1], b[1], strict=True)]
        return self.checked(self.words.rules[name](a[0], b[0]), words, name)

    def step(self, name):
        a, b = self.operand(0.1), self.operand(0.9 if name[:2] in ("sr", "sl", "di", "re", "ro") else 0.5)
        if name == "choice":
            branch = self.rng.choice(list(conditions(self.xlen)))
            taken = [int(conditions(self.xlen)[branch](x, y)) for x, y in zip(a[1], b[1], strict=True)]
            bit, _ = self.checked(self.words.taken(branch, a[0], b[0]), taken, branch)
            self.values.append((bit, taken))
            x, y = self.operand(0.2), self.operand(0.2)
            words = [x[1][k] if chosen else y[1][k] for k, chosen in enumerate(taken)]
            result = self.checked(self.algebra.choice(bit, x[0], y[0]), words, name)
        elif name == "reduce":
            form, words = self.apply("add", self.apply("remu", a, self.fixed(Q)), b)
            result = self.checked(self.naming.reduced(form), words, name)
            result = self.checked(self.naming.stored(result[0], self.xlen), words, name)
        else:
            result = self.apply(name, a, b)
        self.values.append(result)

    def checked(self, form, words, name):
        if self.rng.random() < 0.5:
            tighten(form)
        atoms = cone([form])
        for sample, word in zip(self.samples, words, strict=True):
            evaluate([atom for atom in atoms if atom not in sample], sample)
            assert form.value(sample) % self.radix == word, name
            assert form.low <= form.value(sample) <= form.high, name
            for atom in atoms:
                assert atom.low <= sample[atom] <= atom.high, name
                assert not isinstance(atom, NameAtom) or (sample[atom] - atom.residue.value(sample)) % Q == 0, name
        return form, words


def run_programs(xlen, seeds):
    """Each program is sure to have one mnemonic, so that all get their turn."""
    names = list(operations(xlen))
    for seed in seeds:
        program = Program(seed, xlen)
        steps = [program.rng.choice(program.rng.choice([names, COMMON, COMMON])) for _ in range(9)]
        steps.insert(program.rng.randrange(4), names[seed % len(names)])
        try:
            for name in steps:
                program.step(name)
        except Imprecise:
            continue


@pytest.mark.parametrize("xlen", [32, 64])
def test_every_rule_agrees_with_its_instruction(xlen):
    run_programs(xlen, range(400))


@pytest.mark.slow
@pytest.mark.parametrize("xlen", [32, 64])
def test_every_rule_agrees_with_its_instruction_in_many_more_programs(xlen):
    run_programs(xlen, range(400, 6000))


def test_a_rule_that_is_off_by_one_is_caught(monkeypatch):
    right = Algebra.at_least
    monkeypatch.setattr(Algebra, "at_least", lambda self, form, threshold: right(self, form, threshold + 1))
    with pytest.raises(AssertionError):
        run_programs(32, range(400))


def test_a_bound_that_is_too_tight_is_caught(monkeypatch):
    right = Algebra.floor

    def too_tight(self, form, divisor):
        result = right(self, form, divisor)
        return result.within(result.low, max(result.low, result.high - 1))

    monkeypatch.setattr(Algebra, "floor", too_tight)
    with pytest.raises(AssertionError):
        run_programs(32, range(400))
