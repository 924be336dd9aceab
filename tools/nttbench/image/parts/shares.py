"""Finds the code that a whole scheme's manifest assigns to each share of the breakdown."""

from collections.abc import Sequence
from dataclasses import replace

from nttbench.catalog.kernels.manifest import Share
from nttbench.image.compile import KernelObject
from nttbench.image.layout import LinkMap
from nttbench.records import Image, Job, Span, is_whole_job

_SHARE_OF_PART: dict[str, Share] = {
    "keccak_permute": "keccak",
    "ntt": "ntt",
    "intt": "ntt",
    "dot": "products",
    "pointwise": "products",
}


def with_shares(image: Image, job: Job, objects: Sequence[KernelObject], link_map: LinkMap) -> Image:
    """The image, with the share of the code of each part, and of each source file that `breakdown` names."""
    if not is_whole_job(job):
        return image
    declared = {source.resolve(): share for share, sources in job.kernel.breakdown.items() for source in sources}
    of_file = {owner.file: declared.get(owner.source.resolve()) for owner in objects}
    shares: list[tuple[Span, Share]] = [
        (span, _SHARE_OF_PART[part.name]) for part in image.parts if part.name in _SHARE_OF_PART for span in part.code
    ]
    for section in link_map.within(image.code):
        if share := of_file.get(section.file.partition("(")[0]):
            shares.append((section.span, share))
    return replace(image, shares=tuple(shares))
