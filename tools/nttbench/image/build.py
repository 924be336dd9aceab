"""Builds the image of a job, or finds it in the build folder."""

import functools
import re
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from nttbench.cache import build_afresh, build_once
from nttbench.codegen.destination import Destination
from nttbench.errors import Refusal
from nttbench.files import code_digest, digest, file_digest, shipped
from nttbench.image.block import job_header
from nttbench.image.compile import code_flags
from nttbench.records import Image, Job
from nttbench.toolchain.compiler import Compiler, find_compiler

_OUTPUTS = ("image.elf", "image.lst", "image.hex", "image.json")
_IMAGE = TypeAdapter(Image)
_OPTIMISATION_FLAG = re.compile(r"-O\w?|-fno-[a-z-]+\d?")  # Such a flag makes the tools read no other file.


def build_image(job: Job) -> Image:
    """The image of a job. It has spares for a second input, unless a board has no room for them."""
    core, board = job.core, job.site.board
    image = _image(job, has_spares=True)
    if board and len(image.ram) > board.spec.ram_bytes and not core.spec.caches:
        image = _image(job, has_spares=False)
    if len(image.ram) > core.spec.ram_bytes:
        raise Refusal(
            "too-large", f"the image takes {len(image.ram):,} bytes, and {core.name} has {core.spec.ram_bytes:,}"
        )
    return image


def _image(job: Job, has_spares: bool) -> Image:
    """Builds the image, or finds ours in the cache. A user's is never cached, as no list of its files is complete."""
    compiler = find_compiler(job.options.compiler)
    name = "images/" + re.sub(r"[^\w.-]", "_", f"{job.kernel.id}.{job.op.label}.{job.march}{job.options.opt}")[:120]
    build = functools.partial(_build, job, compiler, has_spares)
    if _reads_only_shipped_files(job):
        folder = build_once(name, _recipe(job, compiler, has_spares), build, _OUTPUTS)
    else:
        folder = build_afresh(name, build, _OUTPUTS)
    return replace(_IMAGE.validate_json((folder / "image.json").read_bytes()), folder=folder)


def _build(job: Job, compiler: Compiler, has_spares: bool, folder: Path) -> list[Path]:
    """Leaves the image and its description in the folder, and returns the files that it was made from."""
    from nttbench.image.construct import construct  # A sweep of cached images starts sooner without it.

    image, read = construct(job, compiler, has_spares, folder)
    (folder / "image.json").write_bytes(_IMAGE.dump_json(image))
    return read


def _reads_only_shipped_files(job: Job) -> bool:
    homes = {shipped("firmware"), shipped("cores")}
    paths = [path for each in job.with_its_parts for path in (*each.sources, *each.kernel.include)]
    has_own = any(homes.isdisjoint(path.parents) for path in paths)
    return not has_own and all(map(_OPTIMISATION_FLAG.fullmatch, job.given_flags))


def _recipe(job: Job, compiler: Compiler, has_spares: bool) -> str:
    """The key of a built-in kernel's image. It takes in every file in the kernel's folders, read or not."""
    spec = job.core.spec
    jobs = job.with_its_parts
    folders = dict.fromkeys(path for each in jobs for path in (*(s.parent for s in each.sources), *each.kernel.include))
    return digest(
        (job.kernel, job.op, code_flags(job, compiler), compiler.stamp, job.isa),
        [(path.name, file_digest(path)) for folder in folders for path in sorted(folder.iterdir())],
        (job_header(job, has_spares), spec.memory_map, spec.caches),
        Destination.of(job.core, job.march).key if job.kernel.is_tuned else None,
        code_digest("image", "codegen", "workloads", "ring", "toolchain", "records", "riscv", "timing"),
        code_digest("catalog/kernels/forms"),
    )
