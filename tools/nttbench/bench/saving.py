"""Writes the results of a sweep, whole or stopped, so that no figure of an earlier file is lost unnoticed."""

from collections import Counter
from pathlib import Path

from nttbench.errors import UsageError
from nttbench.files import build_dir, file_digest, write_atomically
from nttbench.results import Results, load_results, save_results


def partial_file(out: Path) -> Path:
    """Where a stopped sweep goes. `out` itself would pass for a whole one, with make or in `nttbench compare`."""
    return out.with_name(f"{out.name}.partial")


def save(results: Results, out: Path) -> str | None:
    """Returns a warning if the file held something that these results do not replace. A copy is kept then."""
    warning = None
    if loss := _loss(out, results):
        copy = build_dir("replaced", f"{str(file_digest(out))[:12]}-{out.name}")
        write_atomically(copy, out.read_bytes())
        warning = f"{out} {loss}; the old file is kept as {copy}"
    save_results(results, out)
    return warning


def drop_partial(results: Results, out: Path) -> None:
    """Removes the file of a stopped sweep, once `results` has every figure that it has."""
    if not _loss(partial_file(out), results):
        partial_file(out).unlink(missing_ok=True)


def _loss(path: Path, new: Results) -> str | None:
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        lost = _figures(load_results(path)) - _figures(new)
    except UsageError:
        return "was not a results file that this nttbench can read"
    if not lost:
        return None
    some = ", ".join(list(lost)[:3]) + ", ..." * (len(lost) > 3)
    return f"had {lost.total()} figure{'s' * (lost.total() != 1)} that this run lacks ({some})"


def _figures(results: Results) -> Counter[str]:
    names = [f"{m.kernel} {m.op} on {m.core}" + f" with {m.accel}" * bool(m.accel) for m in results.measurements]
    return Counter([*names, *(f"the area of {synthesis.design}" for synthesis in results.syntheses)])
