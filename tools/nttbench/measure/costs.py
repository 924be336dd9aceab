"""Which costs a tuned kernel is written for: those of the core's manifest, or else those that probes show."""

from collections.abc import Callable
from dataclasses import replace

from nttbench.backends.backend import Backend
from nttbench.backends.chipyard import configuration
from nttbench.backends.registry import backend_for
from nttbench.catalog.cores import Core
from nttbench.catalog.costs import Costs
from nttbench.records import Job, K, P, Site


def stated_costs(core: Core, site: Site) -> Costs | None:
    """The costs of the core at this site, if they are known without probes."""
    if core.takes_any_extension:
        return core.costs
    if site.simulator and (own := core.spec.costs_by_config.get(configuration(site.simulator))):
        return own
    return core.spec.costs


def tuned_for_its_core(job: Job[K, P], backend: Callable[[], Backend] | None = None) -> Job[K, P]:
    """The job to build an image from. Only a generated kernel needs its core's costs."""
    return with_costs(job, backend) if job.kernel.is_tuned else job


def with_costs(job: Job[K, P], backend: Callable[[], Backend] | None = None) -> Job[K, P]:
    """The job, whose core has the costs that hold at its site. `backend` is asked for only if probes must run."""
    costs = stated_costs(job.core, job.site)
    if costs is None:
        from nttbench.measure.probing import probe_core  # A sweep of built-in cores starts sooner without it.

        runner = backend() if backend else backend_for(job.system, job.site)
        costs = probe_core(job.core, job.site, runner, job.options.compiler).costs
    return job if costs is job.core.spec.costs else replace(job, core=job.core.with_costs(costs))
