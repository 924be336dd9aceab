import functools
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nttbench.catalog.cores import Core, find_cores
from nttbench.catalog.manifest import inside
from nttbench.cli.board_options import FetchWaitStates, PortsKind
from nttbench.cli.console import say
from nttbench.cli.export_core import with_known_costs
from nttbench.cli.export_library import export_back_end
from nttbench.cli.export_proof import prove_export
from nttbench.cli.options import ProofSeconds
from nttbench.codegen.destination import Destination
from nttbench.codegen.export import exported_files, find_destination, find_tuned, forgoes_tables, write_files
from nttbench.codegen.keccak.export import find_permutation, permutation_files, safe_destination
from nttbench.codegen.libraries.back_end import plan_back_end
from nttbench.codegen.libraries.interface import find_library
from nttbench.errors import UsageError
from nttbench.results import MemoryTiming
from nttbench.ring.matrix import read_shape
from nttbench.sweep.plan import proof_limit
from nttbench.sweep.select_cores import with_memory


def command(
    kernel: Annotated[
        str,
        Argument(
            metavar="KERNEL",
            help="Such as ml-kem/fast, ring-512-12289/compact or keccak/fast, or a folder with a kernel.toml.",
        ),
    ],
    core: Annotated[
        str | None, Option(metavar="NAME", help="Tune for this core: one of `nttbench list`, or a folder.")
    ] = None,
    isa: Annotated[
        str | None, Option("--isa", metavar="ISA", help="Of your core, such as rv32i, rv32imc or rv64gc.")
    ] = None,
    library: Annotated[
        str | None,
        Option("--for", metavar="LIBRARY", help="Write a proved back end for mlkem-native or mldsa-native."),
    ] = None,
    wait_states: Annotated[int | None, Option(metavar="N", help="Of your core's RAM.")] = None,
    fetch_wait_states: FetchWaitStates = None,
    memory_ports: PortsKind = None,
    data_indexed_tables: Annotated[
        bool, Option("--data-indexed-tables", help="Allow them: your core has no cache, or the data is public.")
    ] = False,
    op: Annotated[
        list[str] | None, Option(metavar="NAME", help="ntt, intt, pointwise and polymul by default; dot or matvec.")
    ] = None,
    shape: Annotated[
        str | None, Option(metavar="ROWSxCOLUMNS", help="The matrix of dot and matvec; the scheme's by default.")
    ] = None,
    prefix: Annotated[
        str | None, Option(metavar="NAME", help="Of the files and the functions; such as ml_kem_fast by default.")
    ] = None,
    out: Annotated[Path, Option(metavar="FOLDER", help="Where the two files go.")] = Path(),
    prove: Annotated[bool, Option("--prove/--no-prove", help="Prove the assembly file first.")] = True,
    seconds: ProofSeconds = None,
) -> None:
    """Write a tuned kernel as an assembly file and a C header for your own firmware, and print their paths."""
    memory, limit = MemoryTiming(wait_states, memory_ports, fetch_wait_states), proof_limit(prove, seconds)
    if library is not None:
        back_end = plan_back_end(find_library(library), kernel, op or (), prefix)
        if shape is not None:
            raise UsageError("--shape does not go with --for: a back end has the rows of every parameter set")
        if limit is None:
            raise UsageError("--no-prove does not go with --for: a back end is written only if it is proved")
        # Both libraries promise that no address depends on a secret, so a core without caches is not enough.
        destination = replace(_destination(core, isa, memory), may_index_by_data=data_indexed_tables)
        export_back_end(back_end, destination, limit, out)
        return
    if permutation := find_permutation(kernel):
        if shape is not None:
            raise UsageError("--shape goes with --op dot or --op matvec")
        destination = safe_destination(_destination(core, isa, memory), _cores(core, memory))
        print(*write_files(permutation_files(permutation, destination, op or (), prefix), out), sep="\n")
        return
    tuned, destination = find_tuned(kernel), _destination(core, isa, memory, data_indexed_tables)
    prover = functools.partial(prove_export, tuned, destination.isa, limit) if limit else None
    with inside("--shape"):
        matrix = None if shape is None else read_shape(shape)
    print(*write_files(exported_files(tuned, destination, op or (), prefix, prover, matrix), out), sep="\n")
    if forgoes_tables(tuned, destination):
        say(
            f"No address in this kernel depends on data, so it is slower than the {tuned.id} of `nttbench bench`.\n"
            "If your core has no cache, name it with --core, or give --data-indexed-tables."
        )


def _destination(
    core: str | None, isa: str | None, memory: MemoryTiming, data_indexed_tables: bool = False
) -> Destination:
    destination = find_destination(_cores(core, memory), isa, data_indexed_tables)
    return replace(destination, core=with_known_costs(destination.core))


def _cores(name: str | None, memory: MemoryTiming) -> list[Core]:
    """The variants that --core names, on this memory."""
    if name is None and memory != MemoryTiming():
        raise UsageError("the options for memory go with --core, as in --core ibex-small --fetch-wait-states 2")
    return [] if name is None else [with_memory(core, memory) for core in find_cores(name)]
