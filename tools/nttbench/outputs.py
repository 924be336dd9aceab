"""The one rule for every file that a command writes outside the build folder.

nttbench replaces a file only if it is empty, or if nttbench wrote it and nobody has edited it since. A command calls
`claim` before its work and `write` after it. sweep/saving.py adds what keeps the figures of a results file.
"""

import fcntl
import io
import itertools
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Protocol

from nttbench.errors import UsageError
from nttbench.files import unfinished
from nttbench.seals import Comment, Seal

_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2


class FileKind(Protocol):
    """A kind of file that nttbench writes."""

    def objection(self, path: Path) -> str | None:
        """Why this file must not be replaced by one of the kind, or None if it may."""


def claim(path: Path, kind: FileKind) -> None:
    """Refuses a path that cannot be written, or that holds a file which is not ours to replace."""
    _check_writable(path)
    if objection := _objection(path, kind):
        raise UsageError(f"will not replace {path}: {objection}; choose another name, or move or delete the file")


def write(path: Path, content: BinaryIO, seal: Seal) -> None:
    """Writes the content with its seal. The path was claimed before the work that made the content."""
    with holding(path, seal) as target:
        _put_sealed(target, content, seal)


def claim_texts(texts: Mapping[Path, str], seal: Comment) -> None:
    """Claims all of these files, for these texts."""
    for path, text in texts.items():
        claim(path, _SealedOrEqual(seal, text.encode()))


def write_texts(texts: Mapping[Path, str], seal: Comment) -> None:
    """Claims all of these files, and then writes them. One that lacks only its seal loses nothing, and gets it."""
    claim_texts(texts, seal)
    for path, text in texts.items():
        content = text.encode()
        with holding(path, _SealedOrEqual(seal, content)) as target:
            _put_sealed(target, io.BytesIO(content), seal)


@contextmanager
def holding(path: Path, kind: FileKind) -> Iterator[Path]:
    """Yields the path to write, with links followed, while other runs of nttbench wait to write in its folder.

    If a file that is not ours has appeared there since the claim, it yields a name beside it, and raises afterwards.
    """
    if is_stream(path):
        yield path
        return
    target = followed(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(target.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        if objection := _objection(target, kind):
            spare = next(name for name in _names_beside(target, "new") if not os.path.lexists(name))
            yield spare
            raise UsageError(f"{path} changed during the run, and stays: {objection}; the new file is {spare}")
        yield target
    finally:
        os.close(folder)


def beside(path: Path, ending: str, kind: FileKind) -> Path:
    """PATH.ENDING, or PATH.ENDING-2 and so on if something that is not ours has that name."""
    names = _names_beside(followed(path), ending)
    return next(name for name in names if not (name.is_symlink() or is_stream(name) or _objection(name, kind)))


def put(path: Path, *parts: BinaryIO, private_as: Path | None = None) -> None:
    """Writes the parts to a path that is held. A file is replaced whole or not at all, and keeps its permissions.

    A new file takes those of `private_as`, whose contents it gets.
    """
    if is_stream(path):
        with _open_stream(path) as stream:
            _copy(parts, stream)
        return
    model = path if path.exists() else private_as
    draft = unfinished(path)
    try:
        with draft.open("wb") as file:
            if model:
                with suppress(PermissionError):
                    os.chown(draft, -1, model.stat().st_gid)
                    os.chown(draft, model.stat().st_uid, -1)
                shutil.copymode(model, draft)
            _copy(parts, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def followed(path: Path) -> Path:
    """The file that a link leads to, or the path itself if it is no link."""
    return Path(os.path.realpath(path)) if path.is_symlink() else path


def is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device or an open descriptor, which is written to and never replaced."""
    is_descriptor = path.exists() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd")
    return is_descriptor or path.is_fifo() or path.is_char_device() or _standard_descriptor(path) is not None


def is_standard_output(path: Path | None) -> bool:
    return path is not None and _standard_descriptor(path) == _STANDARD_OUTPUT and not path.samefile(os.devnull)


class _SealedOrEqual:
    """Text files that have a valid seal, or that hold just the text which is about to be written."""

    def __init__(self, seal: Comment, content: bytes) -> None:
        self._seal, self._content = seal, content

    def objection(self, path: Path) -> str | None:
        with path.open("rb") as file:
            text = file.read(2 * len(self._content) + 1).replace(b"\r\n", b"\n")
        return None if text == self._content else self._seal.objection(path)


def _objection(path: Path, kind: FileKind) -> str | None:
    if is_stream(path) or not path.exists():
        return None
    if not path.is_file():
        return "it is not a file"
    if not os.access(path, os.R_OK | os.W_OK):
        return "it is write-protected or unreadable"
    return kind.objection(followed(path)) if path.stat().st_size else None


def _check_writable(path: Path) -> None:
    try:
        if stat.S_ISDIR(path.stat().st_mode):
            raise UsageError(f"cannot write the file {path}: it is a folder")
    except FileNotFoundError:
        pass
    except OSError as error:
        raise UsageError(f"cannot write the file {path}: {error.strerror}") from None
    if not is_stream(path):
        folder = next(folder for folder in followed(path).absolute().parents if folder.exists())
        if not os.access(folder, os.R_OK | os.W_OK):
            raise UsageError(f"cannot write the file {path}: no permission for the folder {folder}")


def _put_sealed(path: Path, content: BinaryIO, seal: Seal) -> None:
    line = seal.line(content)
    if isinstance(seal, Comment):
        put(path, content, io.BytesIO(line))
    elif is_stream(path):
        put(path, content)
    else:
        # The hidden file vouches for both versions until the new one is in place, in case the process dies.
        sidecar = seal.file_for(path)
        earlier = sidecar.read_bytes() if sidecar.is_file() else b""
        put(sidecar, io.BytesIO(earlier + line))
        put(path, content)
        put(sidecar, io.BytesIO(line))


def _names_beside(path: Path, ending: str) -> Iterator[Path]:
    yield path.with_name(f"{path.name}.{ending}")
    for number in itertools.count(2):
        yield path.with_name(f"{path.name}.{ending}-{number}")


def _standard_descriptor(path: Path) -> int | None:
    for descriptor in (_STANDARD_OUTPUT, _STANDARD_ERROR):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _open_stream(path: Path) -> BinaryIO:
    """Opens a stream. Our own descriptors are duplicated, since a second opening has its own position in a file."""
    sys.stdout.flush()
    descriptor = _standard_descriptor(path)
    return path.open("ab") if descriptor is None else os.fdopen(os.dup(descriptor), "wb")


def _copy(parts: tuple[BinaryIO, ...], into: BinaryIO) -> None:
    for part in parts:
        part.seek(0)
        shutil.copyfileobj(part, into)
