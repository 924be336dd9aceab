"""A job as it travels: with the user's files, and with what they must come to on arrival."""

from dataclasses import dataclass

from nttbench.backends.verilate import simulated_soc
from nttbench.catalog.system import System
from nttbench.errors import NttbenchError
from nttbench.files import digest
from nttbench.image.build import build_image
from nttbench.records import Image, Job
from nttbench.results import Measurement, without_paths
from nttbench.rtl.accel import describe_accel
from nttbench.rtl.core import describe_rtl
from nttbench.rtl.dependencies import design_files
from nttbench.sweep.cluster.packed_files import PackedFiles, own_paths, pack, reached_from
from nttbench.toolchain.process import prerequisites

MAX_BYTES = 8_000_000  # Dask takes more than 10 MB in one task badly.


class CannotTravel(NttbenchError):
    """The job has to run where its files are."""


@dataclass(frozen=True)
class PackedCore:
    """A core, packed apart from its jobs, so that they all find it at one path and share a simulator.

    `rtl` is a hash of the files of a user's design. `names` are what results call its core and its accelerator.
    """

    files: PackedFiles
    rtl: str | None = None
    names: tuple[str, str | None] | None = None

    def named(self, measurement: Measurement) -> Measurement:
        """Gives a measurement the client's hashes of the RTL, which also cover files that did not travel."""
        if not self.names:
            return measurement
        setup = measurement.setup.model_copy(update={"rtl": self.names[0]})
        return measurement.model_copy(update={"setup": setup, "accel_rtl": self.names[1]})


@dataclass(frozen=True)
class PackedJob:
    """A job for a worker. `rest` is its fields beside the core. `image` hashes what a user's sources build into."""

    core: PackedCore
    rest: PackedFiles
    image: str | None

    def open(self) -> Job:
        """Unpacks the job. Raises CannotTravel if it would measure other code or RTL than on the client."""
        system = self.core.files.open()
        job = Job(core=system.core, accel=system.accel, **self.rest.open())
        try:
            same = self.image is None or self.image == _image_digest(build_image(job))
            same = same and (self.core.rtl is None or self.core.rtl == design_files(simulated_soc(job.system)).key)
        except NttbenchError as error:
            raise CannotTravel(f"its files do not build on a worker: {error}") from None
        if not same:
            raise CannotTravel("its files build into something else on a worker")
        return job


def pack_core(system: System) -> PackedCore:
    """Packs a core and its accelerator, with those files of the user's that their simulator reads."""
    core = system.core
    flags = core.spec.verilator_flags
    roots = own_paths(system, flags)
    if not roots or not core.has_rtl:
        return PackedCore(pack(system, flags))
    files = design_files(simulated_soc(system))
    own = reached_from(roots, [*files.homes, *files.compiled, *files.data.values()])
    names = describe_rtl(core), describe_accel(system.accel) if system.accel else None
    return PackedCore(pack(system, flags, own), files.key, names)


def pack_job(job: Job, core: PackedCore) -> PackedJob:
    """Packs a job. One with files of the user's is built here first, as only the tools know which files it reads."""
    rest = {name: value for name, value in vars(job).items() if name not in ("core", "accel")}
    flags = job.given_flags
    roots = own_paths(rest, flags)
    if roots or any("/" in flag for flag in flags):
        image = build_image(job)
        read = [path for depfile in image.folder.glob("*.d") for path in prerequisites(depfile)]
        read += [root / f"lib{flag[2:]}.a" for root in roots for flag in flags if flag.startswith("-l")]
        packed = PackedJob(core, pack(rest, flags, reached_from(roots, read)), _image_digest(image))
    else:
        packed = PackedJob(core, pack(rest, flags), None)
    if len(packed.rest.tree) + len(core.files.tree) > MAX_BYTES:
        raise CannotTravel(f"its files take more than {MAX_BYTES // 10**6} MB, compressed")
    return packed


def _image_digest(image: Image) -> str:
    return digest(image.sha256, image.symbols, image.footprint, [*map(without_paths, image.origin.flags)])
