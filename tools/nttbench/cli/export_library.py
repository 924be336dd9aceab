"""`nttbench export --for`: writes a library's back end, and only one that is proved."""

from pathlib import Path

from nttbench.cli.console import say
from nttbench.cli.export_proof import proofs_of
from nttbench.codegen.destination import Destination
from nttbench.codegen.export import claim_files, forgoes_tables, write_files
from nttbench.codegen.libraries.back_end import BackEnd, suited_to
from nttbench.codegen.libraries.files import assembly, header, instructions
from nttbench.errors import NttbenchError


def export_back_end(back_end: BackEnd, destination: Destination, seconds: int, folder: Path) -> None:
    """Writes the two files, and prints their paths and how to use them."""
    back_end = suited_to(back_end, destination.target)
    source = assembly(back_end, destination)
    files = {f"{back_end.prefix}.S": source, f"{back_end.prefix}.h": header(back_end, destination)}
    claim_files(files, folder)
    prove_back_end(back_end, destination, seconds, source)
    print(*write_files(files, folder), sep="\n")
    say(instructions(back_end, folder))
    if forgoes_tables(back_end.kernel, destination):
        say("No address in this back end depends on data. If your core has no cache, --data-indexed-tables is faster.")


def prove_back_end(back_end: BackEnd, destination: Destination, seconds: int, source: str) -> None:
    """Raises unless each function keeps the library's contract, and is as blind to the data as its header says."""
    ops = {symbol: hook.as_called for symbol, hook in back_end.hooks.items()}
    say(f"Proving the back end under {back_end.library.name}'s contracts, each function for up to {seconds} s.")
    proofs = proofs_of(back_end.kernel, destination.isa, seconds, source, ops)
    if unproved := [symbol for symbol in ops if symbol not in proofs]:
        raise NttbenchError(
            f"nothing is written, as a back end must be proved, and there is no proof of {', '.join(unproved)}\n"
            "  --op chooses the ops, and the library's C does the others"
        )
    leaking = [symbol for symbol, proof in proofs.items() if not proof.oblivious]
    if leaking and not destination.may_index_by_data:
        raise NttbenchError(f"nothing is written, as a branch or an address in {leaking[0]} depends on the data")
