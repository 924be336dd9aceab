import pytest

from nttbench.bench.plan import plan
from nttbench.bench.selection import Selection
from nttbench.catalog.accels import Unsuited, accel_kernel, find_accel, fit
from nttbench.catalog.schemes import find_scheme
from nttbench.errors import UsageError
from nttbench.toolchain.accel_rtl import describe_unit, unit_design
from nttbench.toolchain.roms import rom_module
from support import ROOT, job, nttbench, write

SOURCES = 'sources = ["unit.v"]\n'


def own(folder, manifest, **files):
    return str(write(folder, {"accel.toml": manifest, "unit.v": "", **files}))


def planned(**options):
    made = plan(Selection(**{"core": ["picorv32-im"], "op": ["ntt"], **options}))
    return [(job.kernel.id, job.core.label) for job in made.jobs], made.skipped


def test_a_name_records_every_option():
    assert [find_accel(text).name for text in ("parametric", "parametric: pe=32", "modmul")] == [
        "parametric:pe=8",
        "parametric:pe=32",
        "modmul",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parametrik", "did you mean parametric"),
        ("", "unknown accelerator"),
        ("parametric:pe=3", "pe must be a power of two"),
        ("parametric:pe=0", "pe must be at least 1"),
        ("parametric:pes=4", "unknown option 'pes'; did you mean pe?"),
        ("parametric:pe=many", "'pe=many' is not OPTION=INTEGER"),
        ("parametric:pe=2,pe=4", "pe is given twice"),
        ("modmul:pe=2", "no options"),
        (str(ROOT / "examples"), "no accel.toml"),
    ],
)
def test_a_wrong_name_or_option_is_explained(text, words):
    with pytest.raises(UsageError, match=words):
        find_accel(text)


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ("", "sources: Field required"),
        ('sources = ["gone.v"]', "no RTL file"),
        (SOURCES + 'prot = "dma"', "did you mean 'port'"),
        (SOURCES + 'name = "modmul"', "is a built-in accelerator"),
        (SOURCES + 'ops = ["polymul"]', "unknown op 'polymul'"),
        (SOURCES + 'port = "pcpi"', "has no kernel.toml"),
        (SOURCES + 'names.q = "7"', "already has a meaning"),
        (SOURCES + 'names.bits = "7"', "already has a meaning"),
        (SOURCES + 'parameters.N = "size"', "accel.toml: cannot evaluate"),
        (SOURCES + 'tables.t = { rows = "n^4", value = "k" }', "table t: it must have"),
        (SOURCES + 'tables.t = { rows = "n", value = "j" }', "table t: cannot evaluate"),
    ],
)
def test_a_faulty_manifest_is_explained_before_anything_runs(tmp_path, manifest, words):
    with pytest.raises(UsageError, match=words):
        planned(accel=[own(tmp_path, manifest)], kernel=["ml-kem/accel"])


@pytest.mark.parametrize(
    ("accel", "scheme", "words"),
    [
        ("parametric:pe=256", "ml-kem", "pe is at most n/2 = 128"),
        ("modmul", "he-4096", "bits = 60 is outside .* must fit a register"),
        (str(ROOT / "examples/horner"), "ml-kem", "only the complete transform"),
    ],
)
def test_a_design_says_why_it_cannot_serve_a_ring(accel, scheme, words):
    with pytest.raises(Unsuited, match=f"cannot serve {scheme}: .*{words}"):
        fit(find_accel(accel), find_scheme(scheme))


@pytest.mark.parametrize(
    ("accel", "core", "words"),
    [
        ("parametric", "vexriscv", "caches"),
        ("modmul", "vexriscv", "no PCPI port"),
        ("modmul", "spike-rv32im", "our SoC"),
    ],
)
def test_a_core_says_why_it_cannot_take_a_design(accel, core, words):
    assert words in nttbench("bench", "--core", core, "--accel", accel, "--kernel=ml-kem", status=2).stderr


def test_software_runs_on_the_bare_core_and_each_design_gets_its_kernel():
    jobs, skipped = planned(
        accel=["parametric:pe=256", "modmul", "modmul"], kernel=["ml-kem/[ra]*", "falcon-512/accel"]
    )
    assert jobs == [
        ("ml-kem/ref", "picorv32-im"),
        ("ml-kem/accel", "picorv32-im with modmul"),
        ("falcon-512/accel", "picorv32-im with parametric:pe=256"),
        ("falcon-512/accel", "picorv32-im with modmul"),
    ]
    assert skipped == ["parametric:pe=256 cannot serve ml-kem: pe is at most n/2 = 128"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kernel": ["ml-kem/accel"]}, "needs hardware"),
        ({"kernel": ["ml-kem/ref"], "accel": ["modmul"]}, "neither was chosen"),
        ({"kernel": ["he-4096"], "accel": ["modmul"]}, "must fit a register"),
    ],
)
def test_hardware_is_never_left_out_in_silence(options, words):
    with pytest.raises(UsageError, match=words):
        planned(**options)


def test_a_command_for_one_job_takes_the_accelerated_kernel():
    assert str(job(accel="modmul", scheme="ml-kem")) == "ml-kem/accel ntt on picorv32-im with modmul"


def test_two_designs_of_one_name_are_refused(tmp_path):
    with pytest.raises(UsageError, match="two different accelerators"):
        planned(accel=[own(tmp_path / side / "mine", SOURCES) for side in "ab"])


def test_options_and_names_reach_parameters_tables_and_the_kernel(tmp_path):
    manifest = SOURCES + (
        'options.lanes = { default = 1 }\nnames.wide = "2^40 * lanes"\nparameters = { WIDE = "wide", Q = "q" }\n'
        'tables.t = { parts = 2, rows = "part + 1", lanes = "lanes", value = "4 * part + 2 * k + lane" }\n'
    )
    kernel = 'constants.LANES = "lanes"\nops.ntt.symbol = "f"\n'
    accel = find_accel(own(tmp_path / "a:b", manifest, **{"kernel.toml": kernel, "f.c": ""}) + ":lanes=2")
    unit = fit(accel, find_scheme("ring-8-17"))
    assert unit_design(unit).defines["ACCEL_PARAMETERS"] == f".WIDE(42'd{1 << 41}),.Q(17)"
    assert accel_kernel(accel, find_scheme("ring-8-17")).constants == {"LANES": 2}
    rows = [line.partition("'h")[2] for line in rom_module(unit.roms[0], unit.ring).splitlines() if "initial" in line]
    assert rows == [f"{low | low + 1 << 5:x};" for low in (0, 4, 6)]


def test_the_recorded_hash_follows_the_ring_and_the_rtl_but_not_the_path(tmp_path):
    def described(folder, scheme="ml-kem", **files):
        return describe_unit(fit(find_accel(own(tmp_path / folder, SOURCES, **files)), find_scheme(scheme)))

    assert described("a") == described("b")
    assert len({described("a"), described("a", "ml-dsa"), described("c", **{"unit.v": "// changed"})}) == 3
