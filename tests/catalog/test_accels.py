import pytest

from nttbench.catalog.accels import Unsuited, accel_kernel, find_accel, fit
from nttbench.catalog.schemes import find_scheme
from nttbench.errors import UsageError
from nttbench.rtl.accel import accel_design, describe_accel
from nttbench.rtl.roms import rom_modules
from nttbench.sweep.plan import plan
from nttbench.sweep.selection import Selection
from support import ROOT, job, nttbench, write

SOURCES = 'sources = ["unit.v"]\n'


def own(folder, manifest, **files):
    return str(write(folder, {"accel.toml": manifest, "unit.v": "", **files}))


def planned(**options):
    made = plan(Selection(**{"core": ["picorv32-im"], "op": ["ntt"], **options}))
    return [(job.kernel.id, job.system.label) for job in made.jobs], made.skipped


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
        ("", "sources: name the accelerator's Verilog files"),
        ('bases = ["wieghing"]', "unknown base 'wieghing'; did you mean weighing"),
        (SOURCES + 'schemes = ["ml-kam"]', "unknown scheme 'ml-kam'"),
        ('sources = ["gone.v"]', "no RTL file"),
        (SOURCES + 'prot = "dma"', "did you mean 'port'"),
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
        ("parentt", "he-4096", "special primes of a scheme rns-N-PRIMES"),
        ("parentt", "rns-8192-1", "n = 8192 is outside"),
        ("parametric", "rns-64-2", "q is not prime"),
        ("r2sdf", "ml-kem", "a stage for every layer"),
        ("h-ntt", "ml-kem", "only the complete transform"),
        ("untt", "falcon-512", "flip-flops of its own"),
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
        ("falcon-512/accel", "picorv32-im with modmul"),
        ("falcon-512/accel", "picorv32-im with parametric:pe=256"),
    ]
    assert skipped == ["parametric:pe=256 cannot serve ml-kem: pe is at most n/2 = 128"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"kernel": ["ml-kem/accel"]}, "needs hardware"),
        ({"kernel": ["ml-kem/ref"], "accel": ["modmul"]}, "none was chosen"),
        ({"kernel": ["ml-kem"], "accel": ["intt"]}, "intt has no ntt, only intt"),
        ({"kernel": ["rns-64-2"]}, "no built-in software serves rns-64-2"),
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
    assert accel_design(unit).defines["ACCEL_PARAMETERS"] == f".WIDE(42'd{1 << 41}),.Q(17)"
    assert accel_kernel(accel, find_scheme("ring-8-17")).constants == {"LANES": 2}
    rows = [line.partition("'h")[2] for line in rom_modules(unit.roms[0], unit.ring).splitlines() if "initial" in line]
    assert rows == [f"{low | low + 1 << 5:x};" for low in (0, 4, 6)]


def test_the_recorded_hash_follows_the_ring_and_the_rtl_but_not_the_path(tmp_path):
    def described(folder, scheme="ml-kem", **files):
        return describe_accel(fit(find_accel(own(tmp_path / folder, SOURCES, **files)), find_scheme(scheme)))

    assert described("a") == described("b")
    assert len({described("a"), described("a", "ml-dsa"), described("c", **{"unit.v": "// changed"})}) == 3


def test_a_design_brings_its_own_schemes_and_op_unless_others_are_named():
    def asked(**options):
        return [str(job) for job in plan(Selection(core=["picorv32-im"], **options)).jobs if job.accel]

    products = [f"rns-1024-2/accel {op} on picorv32-im with parentt" for op in ("polymul", "polymul_queued")]
    assert asked(accel=["parentt"]) == products
    assert asked(accel=["fntt", "parentt"]) == ["ml-kem/accel ntt on picorv32-im with fntt", *products]
    assert asked(accel=["intt"], kernel=["ml-dsa"]) == ["ml-dsa/accel intt on picorv32-im with intt"]
    assert asked(accel=["h-ntt-multiplier", "fntt"], op=["polymul"]) == [
        "falcon-512/accel polymul on picorv32-im with h-ntt-multiplier"
    ]
    assert len(asked(accel=["parametric"], op=["ntt"])) == 10
    assert {*asked(accel=["parametric", "parentt"])} >= {*asked(accel=["parametric"]), *products}


def test_a_wide_ring_without_hardware_is_skipped_aloud():
    jobs, skipped = planned(scheme=["rns-16-2", "ring-16-97"], kernel=["*/ref"])
    assert jobs == [("ring-16-97/ref", "picorv32-im")]
    assert skipped == ["no built-in software serves rns-16-2; it needs --accel or --source"]


@pytest.mark.parametrize("name", ["intt", "parametric", "modmul"])
def test_only_a_built_in_design_is_recorded_as_one(name, tmp_path):
    def described(accel):
        return describe_accel(fit(find_accel(accel), find_scheme("ml-kem")))

    assert described(name).startswith("built-in sources ")
    assert described(own(tmp_path / name, SOURCES)).startswith("sources ")


def test_a_design_keeps_the_limits_of_its_bases_and_may_replace_their_other_keys(tmp_path):
    limit = 'limits = [{ value = "n", range = "[8, 64]", why = "mine" }]\n'
    accel = find_accel(own(tmp_path, SOURCES + 'bases = ["weighing", "streams"]\nops = ["ntt"]\n' + limit))
    assert [base.name for base in accel.bases] == ["montgomery", "weighing", "streams"]
    assert (accel.spec.ops, [limit.value for limit in accel.spec.limits]) == (["ntt"], ["logn - layers", "n"])


def test_a_split_table_of_an_rns_design_has_a_rom_for_each_part_and_a_residue_for_each_prime(tmp_path):
    table = 'rns = true\ntables.t = { split = true, parts = 2, rows = 1, value = "part - 2" }\n'
    unit = fit(find_accel(own(tmp_path, SOURCES + table)), find_scheme("rns-16-2"))
    text, (low, high) = rom_modules(unit.roms[0], unit.ring, unit.primes), unit.primes
    assert [line for line in text.splitlines() if "initial" in line] == [
        f"  initial rows[0] = 96'h{high - less:x}{low - less:x};" for less in (2, 1)
    ]
