"""The `nttbench` command: parse, call, print."""

import atexit
import errno
import gc
import importlib
import io
import os
import pkgutil
import signal
import sys
from importlib import metadata
from typing import Annotated, NoReturn

import typer

from nttbench.cli import commands
from nttbench.cli.console import say
from nttbench.errors import NttbenchError, UsageError
from nttbench.report.text.templating import printable

_SWITCH_SECONDS = 0.0003  # Beside a job that generates code, the default doubles the time to start a program.
OBJECTS_BETWEEN_COLLECTIONS = 200_000  # With the default of 700, a cached table takes 4% longer.
_LONGEST_LINE = 1000


def main() -> None:
    _use_utf8()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Spares the collections at exit, which free nothing that the system would not.
    sys.setswitchinterval(_SWITCH_SECONDS)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        _application(sys.argv[1:])(prog_name="nttbench")
    except NttbenchError as error:
        _fail(str(error), error.exit_status)
    except OSError as error:
        _fail(str(error), UsageError.exit_status if error.errno == errno.ENAMETOOLONG else 1)
    except MemoryError:
        _fail("out of memory", 1)


def _use_utf8() -> None:
    """Makes paths, arguments and all text UTF-8 in any locale. Python can change the first two only as it starts."""
    if sys.getfilesystemencoding() != "utf-8":
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, os.environ | {"PYTHONUTF8": "1"})
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")


def _fail(message: str, status: int) -> NoReturn:
    """Prints the message and exits. The message may quote input of any length, with any characters."""
    say("nttbench: " + "\n".join(printable(_shortened(line).expandtabs()) for line in message.split("\n")))
    sys.exit(status)


def _shortened(line: str) -> str:
    half = _LONGEST_LINE // 2
    return line if len(line) <= _LONGEST_LINE else f"{line[:half]} ... {line[-half:]}"


def _application(arguments: list[str]) -> typer.Typer:
    """Builds the command line, with only those commands that the arguments need."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_overview)
    for name in _commands_needed(arguments):
        app.command(name)(importlib.import_module(f"{commands.__name__}.{name}").command)
    return app


def _commands_needed(arguments: list[str]) -> list[str]:
    """The command that is called, or all for the help and for a mistyped name. Each takes time to import."""
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    if arguments == ["--version"]:
        return []
    return arguments[:1] if arguments and arguments[0] in names else names


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nttbench {metadata.version('nttbench')}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """How many cycles does this NTT take on this RISC-V core, and is its result right?"""
