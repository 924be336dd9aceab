"""Built-in whole schemes with a fault planted in a copy of their C."""

import shutil
from dataclasses import replace

from support import ROOT, job

WHOLE = ROOT / "firmware" / "whole"


def planted(folder, kernel, op, file, old, new, **options):
    """The job of a built-in kernel, in whose `file` the one occurrence of `old` is `new`."""
    shutil.copytree(WHOLE, folder, dirs_exist_ok=True)
    text = (folder / file).read_text()
    assert text.count(old) == 1, f"{file} no longer has {old} once"
    (folder / file).write_text(text.replace(old, new))

    def moved(code):
        return replace(code, sources=tuple(folder / path.resolve().relative_to(WHOLE) for path in code.sources))

    chosen = job(kernel=kernel, op=op, **options)
    return replace(chosen, kernel=moved(chosen.kernel), op=moved(chosen.op))
