"""A job as it travels: with the user's files, and with what they must come to on arrival."""

import functools
from dataclasses import dataclass
from pathlib import Path

from nttbench.backends.verilate import simulated_soc, verilator_arguments
from nttbench.bench.cluster.parcel import Parcel, own_paths, pack, reached_from
from nttbench.catalog.cores import Core
from nttbench.errors import NttbenchError
from nttbench.files import digest, file_digest, scratch_dir
from nttbench.image.build import build_image
from nttbench.records import Image, Job
from nttbench.results import without_paths
from nttbench.toolchain import needs
from nttbench.toolchain.process import excerpt, prerequisites, run

MAX_BYTES = 8_000_000  # Dask takes more than 10 MB in one task badly.


class CannotTravel(NttbenchError):
    """The job has to run where its files are."""


@dataclass(frozen=True)
class PackedCore:
    """A parcel of its own, so that all its jobs find it at one path and share a simulator.

    `rtl` is a hash of all that Verilator reads for a user's core.
    """

    parcel: Parcel
    rtl: str | None


@dataclass(frozen=True)
class Order:
    """`rest` is the job's other fields. `image` is a hash of what a user's sources build into."""

    core: PackedCore
    rest: Parcel
    image: str | None

    def open(self) -> Job:
        """Never gives a job that would measure other code or RTL than on the machine that packed it."""
        job = Job(core=self.core.parcel.open(), **self.rest.open())
        try:
            same = self.image is None or self.image == _image_digest(build_image(job))
            same = same and (self.core.rtl is None or self.core.rtl == _contents_digest(_arrived_rtl(self.core)))
        except NttbenchError as error:
            raise CannotTravel(f"its files do not build on a worker: {error}") from None
        if not same:
            raise CannotTravel("its files build into something else on a worker")
        return job


def pack_core(core: Core) -> PackedCore:
    flags = core.spec.verilator_flags
    roots = own_paths(core, flags)
    if not roots or not core.has_rtl:
        return PackedCore(pack(core, flags), None)
    read = _rtl_files(core)
    return PackedCore(pack(core, flags, reached_from(roots, read)), _contents_digest(read))


def pack_job(job: Job, core: PackedCore) -> Order:
    """Builds a job with files of the user's here first: only the tools know which files it reads."""
    rest = {name: value for name, value in vars(job).items() if name != "core"}
    flags = (*job.kernel.flags, *job.options.cflags)
    roots = own_paths(rest, flags)
    if roots or any("/" in flag for flag in flags):
        image = build_image(job)
        read = [path for depfile in image.folder.glob("*.d") for path in prerequisites(depfile)]
        read += [root / f"lib{flag[2:]}.a" for root in roots for flag in flags if flag.startswith("-l")]
        order = Order(core, pack(rest, flags, reached_from(roots, read)), _image_digest(image))
    else:
        order = Order(core, pack(rest, flags), None)
    if len(order.rest.tree) + len(core.parcel.tree) > MAX_BYTES:
        raise CannotTravel(f"its files take more than {MAX_BYTES // 10**6} MB, compressed")
    return order


def _image_digest(image: Image) -> str:
    return digest(image.sha256, image.symbols, image.footprint, [*map(without_paths, image.flags)])


def _rtl_files(core: Core) -> list[Path]:
    """Includes, and modules that Verilator finds by name, show only when it reads the design."""
    design = simulated_soc(core)
    with scratch_dir() as folder:
        options = ["--lint-only", "--MMD", "--Mdir", ".", "-Wno-fatal", "-Wno-lint", "--no-timing"]
        arguments = [*options, *core.spec.verilator_flags, *verilator_arguments(design, folder)]
        done = run([needs.VERILATOR.path(), *arguments], cwd=folder)
        if done.returncode:
            raise NttbenchError(f"Verilator cannot read its RTL{excerpt(done.stderr, 3)}")
        read = [folder / path for depfile in folder.glob("*__ver.d") for path in prerequisites(depfile)]
        links = [link for link in folder.iterdir() if link.is_symlink()]
        found = [link.readlink() / path.relative_to(link) for link in links for path in reached_from([link], read)]
        others = [path for path in read if folder not in path.parents and not path.name.startswith("verilat")]
        return [*design.sources, *found, *others]


@functools.lru_cache(maxsize=32)
def _arrived_rtl(core: PackedCore) -> list[Path]:
    return _rtl_files(core.parcel.open())


def _contents_digest(files: list[Path]) -> str:
    return digest(sorted({(file.name, str(file_digest(file))) for file in files}))
