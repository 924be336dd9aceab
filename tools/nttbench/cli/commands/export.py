from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nttbench.codegen.export import exported_files, find_tuned, write_files
from nttbench.isa import Isa


def command(
    kernel: Annotated[
        str,
        Argument(
            metavar="KERNEL", help="Such as ml-kem/fast or ring-512-12289/compact, or a folder with a kernel.toml."
        ),
    ],
    isa: Annotated[str, Option("--isa", metavar="ISA", help="Of your core, such as rv32i, rv32imc or rv64gc.")],
    op: Annotated[
        list[str] | None, Option(metavar="NAME", help="ntt, intt, pointwise or polymul; all of them by default.")
    ] = None,
    prefix: Annotated[
        str | None, Option(metavar="NAME", help="Of the files and the functions; such as ml_kem_fast by default.")
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the two files go.")] = Path(),
) -> None:
    """Write a tuned kernel as an assembly file and a C header for your own firmware, and print their paths."""
    print(*write_files(exported_files(find_tuned(kernel), Isa.parse(isa), op or (), prefix), out), sep="\n")
