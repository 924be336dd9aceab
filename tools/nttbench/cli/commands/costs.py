from nttbench.backends.chipyard import configuration
from nttbench.backends.registry import backend_for, required_needs
from nttbench.catalog.cores import Core
from nttbench.catalog.system import System
from nttbench.cli.console import say
from nttbench.cli.options import selecting
from nttbench.cli.single import working_on
from nttbench.errors import Refusal, UsageError
from nttbench.measure.probing import probe_core
from nttbench.records import Site
from nttbench.report.text.templating import printable
from nttbench.sweep.batch import require_tools
from nttbench.sweep.plan import plan
from nttbench.sweep.requirements import required_tools
from nttbench.sweep.run import job_names
from nttbench.sweep.select_cores import select_cores
from nttbench.sweep.selection import Selection
from nttbench.toolchain import needs
from nttbench.trace.costs_text import comparison_table, survey_text
from nttbench.trace.prediction import compare_with_model


@selecting
def command(selection: Selection) -> None:
    """Measure what instructions cost on a core, and print the table for its core.toml.

    With --kernel, --scheme, --ring or --source, compare the cycles that the costs predict with those measured instead.
    """
    placed = select_cores(selection)
    for core, _ in placed:
        if core.takes_any_extension:
            raise UsageError(f"{core.name} counts instructions and no cycles, so it has no costs to measure")
    if selection.kernel or selection.scheme or selection.ring or selection.source:
        _print_comparison(selection)
        return
    compiler = next(iter(selection.compiler), None)
    needs.require([*required_tools((), [compiler]), *(need for pair in placed for need in required_needs(*pair))])
    for number, (core, site) in enumerate(placed):
        say(f"Probing {printable(core.name)}.")
        try:
            backend = backend_for(System(core), site)
            found = probe_core(core, site, backend, compiler)
        except Refusal as refusal:
            raise Refusal(refusal.cause, f"{core.name}: {refusal}") from None
        print("\n" if number else "", survey_text(core, _heading(core, site), found), sep="", flush=True)


def _heading(core: Core, site: Site) -> list[str]:
    """The keys under which the table stands in the core's manifest."""
    variant = ["variants", core.name] if core.is_variant else []
    return [*variant, "costs_by_config", configuration(site.simulator)] if site.simulator else [*variant, "costs"]


def _print_comparison(selection: Selection) -> None:
    planned = plan(selection, beside_builtins=False)
    require_tools(planned.jobs)
    for reason in planned.skipped:
        say(f"skipped {reason}")
    rows = []
    try:
        for job, name in zip(planned.jobs, job_names(planned.jobs), strict=True):
            with working_on(job) as status:
                rows.append((printable(name), compare_with_model(job, status)))
    finally:
        if rows:
            print(comparison_table(rows))
