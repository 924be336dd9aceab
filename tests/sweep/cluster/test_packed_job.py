"""What travels with a job. The user's files are gone when it is opened, as they are on a worker."""

import random
import shutil
from dataclasses import replace

import pytest

from nttbench.catalog.system import System
from nttbench.files import BUILD_DIR_VARIABLE, shipped
from nttbench.results import load_results
from nttbench.rtl.core import describe_rtl
from nttbench.sweep.cluster import packed_job
from nttbench.sweep.cluster.packed_job import CannotTravel, pack_core, pack_job
from support import ROOT, job, write


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv(BUILD_DIR_VARIABLE, str(tmp_path / "build"))
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


def packed(source, **options):
    mine = job("spike-rv32im", ring="16,97", source=source, symbol="ntt", **options)
    return pack_job(mine, pack_core(mine.system))


def own_core(home, first_lines):
    core = shutil.copytree(shipped("cores", "picorv32"), home / "core")
    manifest = (core / "core.toml").read_text().partition("[variants")[0]
    (core / "core.toml").write_text(f'name = "mine"\nisa = "rv32i"\n{manifest}')
    wrapper = core / "nttbench_core.v"
    wrapper.write_text(first_lines + wrapper.read_text())
    return job(str(core), kernel="ring-16-97/ref")


def test_a_built_in_job_arrives_as_it_is_and_carries_no_file():
    built_in = job(kernel="ml-kem/ref")
    sent = pack_job(built_in, pack_core(built_in.system))
    assert sent.open() == built_in
    assert (sent.rest.tree, sent.core.files.tree) == (b"", b"")
    assert bytes(shipped()) not in sent.rest.value + sent.core.files.value


def test_a_path_through_a_link_and_up_again_leads_to_the_same_header(home):
    (home / "real" / "src").mkdir(parents=True)
    (home / "link").symlink_to(home / "real" / "src")
    (home / "real" / "value.h").write_text("#define VALUE 1\n")
    (home / "value.h").write_text("#error the wrong one\n")
    (home / "link" / "k.c").write_text('#include "../value.h"\nvoid ntt(int *a) { a[0] = VALUE; }\n')
    sent = packed(home / "link" / "k.c")
    shutil.rmtree(home)
    (source,) = sent.open().kernel.sources
    assert (source.parent / "../value.h").read_text() == "#define VALUE 1\n"


def test_a_matrix_product_travels_with_its_shape_and_its_own_sources():
    product = job(kernel="ml-dsa/ref", op="matvec", shape="6x5")
    sent = pack_job(product, pack_core(product.system))
    assert sent.open() == product
    assert bytes(shipped()) not in sent.rest.value


def test_a_built_in_whole_scheme_travels_with_its_parts_and_carries_no_file():
    signing = job(kernel="ml-dsa-44/fast", op="sign")
    sent = pack_job(signing, pack_core(signing.system))
    assert (sent.open(), sent.rest.tree) == (signing, b"")
    assert bytes(shipped()) not in sent.rest.value


def test_a_damaged_copy_on_the_worker_is_replaced(home):
    (home / "k.c").write_text("void ntt(int *a) { a[0] = 1; }\n")
    sent = packed(home / "k.c")
    sent.open().kernel.sources[0].write_text("damaged")
    assert sent.open().kernel.sources[0].read_text() == (home / "k.c").read_text()


def test_a_header_at_an_absolute_path_that_differs_on_the_worker_is_noticed(home):
    header = home.parent / "value.h"
    header.write_text("#define VALUE 1\n")
    (home / "k.c").write_text(f'#include "{header}"\nvoid ntt(int *a) {{ a[0] = VALUE; }}\n')
    sent = packed(home / "k.c")
    header.write_text("#define VALUE 2\n")
    with pytest.raises(CannotTravel, match="something else"):
        sent.open()


def test_too_many_bytes_stay_on_the_client(home, monkeypatch):
    monkeypatch.setattr(packed_job, "MAX_BYTES", 10_000)
    (home / "k.c").write_text(f"// {random.Random(1).randbytes(20_000).hex()}\nvoid ntt(void) {{}}\n")
    with pytest.raises(CannotTravel, match="more than"):
        packed(home / "k.c")


def test_a_core_travels_with_its_includes_and_without_the_rest_of_its_folder(home):
    (home / "outside.vh").write_text("// read through ../\n")
    mine = own_core(home, '`include "../outside.vh"\n')
    (home / "core" / "notes.txt").write_text("private")
    sent = pack_job(mine, pack_core(mine.system))
    shutil.rmtree(home)
    folder = sent.open().core.folder
    assert (folder / "../outside.vh").is_file()
    assert not (folder / "notes.txt").exists()


def test_a_core_travels_with_its_data_and_file_list_and_keeps_its_hash(home):
    mine = own_core(home, "")
    loads = 'module rom; reg r[1]; initial $readmemh("../rom.hex", r); endmodule'
    write(home, {"core/files.f": "lib/rom.v", "core/lib/rom.v": loads, "rom.hex": "1", "core/unread.v": ""})
    core = replace(mine.core, spec=mine.core.spec.model_copy(update={"verilator_flags": ["-f", "files.f"]}))
    sent, at_home = pack_job(replace(mine, core=core), pack_core(System(core))), describe_rtl(core)
    shutil.rmtree(home)
    folder = sent.open().core.folder
    assert (folder / "../rom.hex").read_text() == "1"
    assert not (folder / "unread.v").exists()
    measured = load_results(ROOT / "tests/data/format-1.json").measurements[0]
    assert sent.core.named(measured).setup.rtl == at_home


def test_rtl_at_an_absolute_path_that_differs_on_the_worker_is_noticed(home):
    header = home.parent / "config.vh"
    header.write_text("`define DEPTH 1\n")
    mine = own_core(home, f'`include "{header}"\n')
    sent = pack_job(mine, pack_core(mine.system))
    header.write_text("`define DEPTH 2\n")
    with pytest.raises(CannotTravel, match="something else"):
        sent.open()
