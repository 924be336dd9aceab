"""Runs outside programs, and sees to it that none outlives nttbench."""

import contextlib
import functools
import os
import re
import signal
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path

from nttbench.errors import NttbenchError

Completed = subprocess.CompletedProcess[str]

# These would change a build without showing in its flags.
_HIDDEN_INPUTS = (
    *("CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"),
    *("DEPENDENCIES_OUTPUT", "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "OPT"),
)
# Each line names the process groups that are running. The input ends when nttbench does, even by SIGKILL.
_GUARD = 'while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups'
_lock = threading.Lock()
_running: set[subprocess.Popen[str]] = set()
_stopping = threading.Event()


def run(
    command: Sequence[str | Path], *, cwd: Path | None = None, stdin: str = "", timeout: float | None = None
) -> Completed:
    """Runs a program and captures its output, whatever the exit status. Raises TimeoutExpired past `timeout`."""
    environment = {key: value for key, value in os.environ.items() if key not in _HIDDEN_INPUTS}
    with _lock:
        check_interrupt()
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment | {"LC_ALL": "C"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                process_group=0,
            )
        except OSError as error:
            raise NttbenchError(f"cannot run {command[0]}: {error.strerror}") from None
        _running.add(child)
        _tell_guard()
    with child:
        try:
            stdout, stderr = child.communicate(stdin, timeout)
        except BaseException:
            _kill(child)
            raise
        finally:
            with _lock:
                _running.discard(child)
                _tell_guard()
    check_interrupt()
    return subprocess.CompletedProcess(command, child.returncode, stdout, stderr)


def output_of(command: Sequence[str | Path], cwd: Path) -> str:
    """What a tool that must not fail prints."""
    done = run(command, cwd=cwd)
    if done.returncode:
        raise NttbenchError(f"{Path(command[0]).name} failed{excerpt(done.stderr)}")
    return done.stdout


def check_interrupt() -> None:
    """Passes on the main thread's interrupt to a thread that waits on something other than a program."""
    if _stopping.is_set():
        raise KeyboardInterrupt


def stop_all() -> None:
    """Ends every running program with its children, and lets no thread start another."""
    with _lock:
        _stopping.set()
        for child in _running:
            _kill(child)


def ending(status: int) -> str:
    """How a program ended, as words that follow its name. A negative status is the number of a signal."""
    if status >= 0:
        return f"ended with status {status}"
    if -status not in set(signal.Signals):
        return f"was ended by signal {-status}"
    return f"was ended by {signal.Signals(-status).name} ({signal.strsignal(-status)})"


def excerpt(output: str, lines: int = 12) -> str:
    """The part of a program's output that tells why it failed, indented for an error message."""
    rows = output.strip().splitlines()
    first = next((i for i, row in enumerate(rows) if re.search(r"\berror\b", row, re.I)), len(rows))
    start = max(min(first, len(rows) - lines), 0)
    return "".join(f"\n  {row[:300]}" for row in rows[start : start + lines])


def prerequisites(depfile: Path) -> list[Path]:
    """The files that the first rule of a make-style dependency file names."""
    rule = depfile.read_text(errors="surrogateescape").replace("\\\n", " ").partition("\n")[0]
    words = re.findall(r"(?:\\[ #]|\S)+", re.split(r": ", rule + " ", maxsplit=1)[1])
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")) for word in words]


def _kill(child: subprocess.Popen[str]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)


def _tell_guard() -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(_guard(), " ".join(f"-{child.pid}" for child in _running).encode() + b"\n")


@functools.cache
def _guard() -> int:
    """The pipe to a shell that ends whatever nttbench leaves running."""
    reader, writer = os.pipe()
    streams = [(os.POSIX_SPAWN_DUP2, reader, 0), (os.POSIX_SPAWN_CLOSE, 1), (os.POSIX_SPAWN_CLOSE, 2)]
    os.posix_spawn("/bin/sh", ["sh", "-c", _GUARD], {}, file_actions=streams, setpgroup=0)
    os.close(reader)
    return writer
