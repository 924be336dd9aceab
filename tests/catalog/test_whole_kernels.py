"""What the kernel.toml of a whole scheme can declare, and what it is told when it is wrong."""

import pytest

from nttbench.catalog.kernels.loading import builtin_kernels, builtin_summaries, builtin_whole_kernels, load_manifest
from nttbench.catalog.schemes import builtin_schemes
from nttbench.catalog.whole_schemes import standards
from nttbench.errors import UsageError
from nttbench.workloads.whole.registry import OPS
from support import write


def loaded(folder, manifest):
    write(folder, {"kernel.toml": manifest, "code.c": ""})
    return load_manifest(folder / "kernel.toml", [*builtin_schemes().values()])


def test_every_workload_is_declared_and_has_both_kernels():
    kernels = builtin_whole_kernels(standards().values())
    expected = {f"{scheme}/{name}": ops for scheme, ops in OPS.items() for name in ("ref", "fast")}
    assert {kernel.id: tuple(kernel.ops) for kernel in kernels} == expected


def test_the_summaries_say_what_the_loaded_kernels_do():
    kernels = [*builtin_kernels(builtin_schemes().values()), *builtin_whole_kernels(standards().values())]
    assert set(builtin_summaries()) == {(kernel.id, tuple(kernel.ops), kernel.description) for kernel in kernels}


def test_the_scheme_alone_gives_all_ops_and_room_for_the_largest_signature(tmp_path):
    kernels = loaded(tmp_path, 'scheme = "ml-dsa-*"\nonly.ml-dsa-65.defines = { MODE = 3 }')
    assert [kernel.defines for kernel in kernels] == [(), ("MODE=3",), ()]
    assert {tuple(kernel.ops) for kernel in kernels} == {("keygen", "sign", "verify")}
    assert {kernel.stack_limit for kernel in kernels} == {262144}


def test_a_part_has_the_shape_of_one_row_of_the_schemes_matrix(tmp_path):
    (kernel,) = loaded(tmp_path, 'scheme = "ml-dsa-87"\nparts = { dot = "ML-DSA/fast" }')
    (dot,) = (part for part in kernel.parts if part.name == "dot")
    assert (dot.kernel.id, dot.op.shape) == ("ml-dsa/fast", (1, 7))


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ('scheme = "ml-kem-768"\nelement = "int16_t"', "'element' is a key of a ring's kernel"),
        ('scheme = "keccak"\nring = { n = 8, q = 17 }', "'ring' is a key of a ring's kernel"),
        ('scheme = "ml-kem-768"\nops.keygen.scale = 2', "'scale' is a key of a ring's kernel"),
        ('scheme = "ml-kem-*"\nonly.ml-kem-512.layers = 6', "only.ml-kem-512: 'layers' is a key of a ring's"),
        ('scheme = "ml-kem"\npublic = ["f"]\nops.ntt.symbol = "f"', "'public' is a key of a whole scheme"),
        ('scheme = "ml-kem-768"\nops.ntt.symbol = "f"', "no op ntt; its ring is the scheme ml-kem"),
        ('scheme = "ml-kem-768"\nops.enc.symbol = "f"', "unknown op of ml-kem-768 'enc'; did you mean encaps"),
        ('scheme = "ml-kem-786"', "unknown scheme 'ml-kem-786'.*ml-kem-768"),
        ('scheme = "ml-kem-*"\nonly.ml-kem-786 = {}', "unknown scheme 'ml-kem-786'"),
        ('scheme = ["keccak", "ml-kem"]', "keccak is a whole scheme and ml-kem is not"),
        ('scheme = "ml-kem-768"\nsource = ["code.c"]', "did you mean 'sources'"),
        ('scheme = "ml-kem-768"\nparts.ntt = "ml-dsa/fast"', "unknown kernel for ntt 'ml-dsa/fast'.*ml-kem/fast"),
        ('scheme = "ml-kem-768"\nparts.pointwise = "ml-kem/fast"', "unknown part 'pointwise'"),
        ('scheme = "keccak"\nparts.ntt = "ml-kem/fast"', "keccak has none"),
        ('scheme = "keccak"\nops.permute.args = ["a"]', 'an argument is "state"'),
        ('scheme = "keccak"\nops.permute.args = [24]', 'must have "state"'),
        ('scheme = "keccak"\nops = { permute = {}, Permute = {} }', "differ only in their letter case"),
    ],
)
def test_a_key_that_makes_no_sense_is_named(manifest, message, tmp_path):
    with pytest.raises(UsageError, match=message):
        loaded(tmp_path, manifest)
