"""What a measurement says of a whole scheme."""

from nttbench.measure.calls import Calls
from nttbench.records import Image, WholeJob
from nttbench.results import Measurement, WholeScheme


def with_whole_scheme(measurement: Measurement, job: WholeJob, image: Image, checked: Calls) -> Measurement:
    """Adds what the calls have reported. `checked` are those on every input. A bare permutation reports nothing."""
    if not job.op.caller:
        return measurement
    calls = (checked.timed, *(call for call in checked.every if call.given != checked.timed.given))
    facts = job.op.workload(job.kernel.scheme).facts([(call.given, call.output) for call in calls])
    whole = WholeScheme(
        own_ntt=job.kernel.own_ntt,
        rounds=facts.rounds,
        heap_bytes=facts.heap_bytes,
        checks_inputs=facts.checks_inputs,
        supplied=() if job.op.interface.strict else image.origin.supplied,
    )
    tested = {where: tuple(n for n in names if n not in facts.skipped) for where, names in measurement.checked.items()}
    return measurement.model_copy(update={"ntt": job.kernel.ntt, "whole": whole, "checked": tested})
