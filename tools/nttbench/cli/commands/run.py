from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from nttbench.backends.registry import backend_for
from nttbench.catalog.manifest import inside
from nttbench.cli import memory_file
from nttbench.cli.input_file import largest_file, parse_coefficients
from nttbench.cli.options import selecting
from nttbench.cli.single import ring_job, working_on
from nttbench.errors import UsageError
from nttbench.files import read_text
from nttbench.image.build import build_image
from nttbench.measure.costs import tuned_for_its_core
from nttbench.measure.single_input import check_input, unchecked_output
from nttbench.sweep.batch import require_tools
from nttbench.sweep.plan import plan_one
from nttbench.sweep.selection import Selection
from nttbench.workloads.workload import Input


@selecting
def command(
    selection: Selection,
    path: Annotated[
        Path,
        Option("--input", metavar="FILE", help="Integers by line, comma, semicolon or space; - for standard input."),
    ],
    input_format: Annotated[
        Literal["text", "hex"] | None,
        Option(help=f"hex is as for $readmemh, and the default for {', '.join(memory_file.SUFFIXES)}."),
    ] = None,
    input_bits: Annotated[
        int | None, Option(metavar="N", min=2, max=256, help="The width of hex words in two's complement.")
    ] = None,
) -> None:
    """Run one kernel on your input, and print its raw output, one integer a line.

    A product takes its two operands one after the other, and a matrix comes row by row.
    An output that is wrong is printed too, with exit status 1.
    """
    if input_bits and input_format == "text":
        raise UsageError("--input-bits goes with --input-format hex")
    is_hex = input_format == "hex" if input_format else input_bits or path.suffix.lower() in memory_file.SUFFIXES
    job = ring_job(plan_one(selection), "run")
    text = read_text(Path("/dev/stdin") if path == Path("-") else path, largest_file(job.op.contract))
    with inside(path):
        if is_hex:
            values = memory_file.parse_memory(text, job.op.contract, input_bits)
        else:
            values = parse_coefficients(text, job.op.contract)
    require_tools([job])
    with working_on(job):
        job = tuned_for_its_core(job)
        image, backend, given = build_image(job), backend_for(job.system, job.site), Input(path.name, values)
        output = unchecked_output(job, image, backend, given)
    print(*output, sep="\n", flush=True)
    with working_on(job):
        check_input(job, image, backend, given, output)
