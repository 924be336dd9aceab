"""The `nttbench` command: parse, call, print."""

import gc
import importlib
import pkgutil
import signal
import sys
from importlib import metadata
from typing import Annotated

import typer

from nttbench.cli import commands
from nttbench.cli.console import say
from nttbench.errors import NttbenchError

_SWITCH_SECONDS = 0.0003  # A job that only starts programs must not queue behind one that generates code.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # The default of 700 takes a large part of a short run.


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:
            signal.signal(stop, signal.default_int_handler)
    try:
        _application(sys.argv[1:2])(prog_name="nttbench")
    except NttbenchError as error:
        say(f"nttbench: {error}")
        sys.exit(error.exit_status)
    except OSError as error:
        say(f"nttbench: {error}")
        sys.exit(1)


def _application(wanted: list[str]) -> typer.Typer:
    """Imports only the command that is called, since the others may need slow or optional packages."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_overview)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [name for name in wanted if name in names] or names:
        app.command(name)(importlib.import_module(f"{commands.__name__}.{name}").command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"nttbench {metadata.version('nttbench')}")
        raise typer.Exit


def _overview(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    """How many cycles does this NTT take on this RISC-V core, and is its result right?"""
