"""Mocks of a user's implementation of a whole scheme, and a way to call one without an oracle."""

import struct

from nttbench.backends.registry import backend_for
from nttbench.image.build import build_image
from nttbench.measure.faults import check_run
from nttbench.measure.runs import request_for
from nttbench.workloads.whole.buffers import Report
from support import job, write

INCLUDES = "#include <stddef.h>\n#include <stdint.h>\n#include <string.h>\n"


def mock(folder, files, op="keygen", scheme="ml-kem-512", core="spike-rv32im", **options):
    """The job of a folder with these files, or with this one text. Each C file starts with INCLUDES."""
    files = {"mock.c": files} if isinstance(files, str) else files
    write(folder, {name: INCLUDES + text if name.endswith((".c", ".cpp")) else text for name, text in files.items()})
    return job(core, **{"scheme": scheme, "source": folder, "op": op, **options})


def outputs(job, *inputs):
    """The output buffers, by name, of one call for each of one or two inputs. An input gives its buffers by name."""
    image, workload = build_image(job), job.workload
    empty = {buffer.name: b"" for buffer in workload.buffers}
    request = request_for(job, *(workload.case("plain", "", **empty | given) for given in inputs))
    run = backend_for(job.system, job.site).run(image, request)
    check_run(job, image, ["plain" for _ in inputs], request, run)
    return [_by_buffer(workload, data) for data in run.outputs]


def _by_buffer(workload, data):
    buffers = {}
    for buffer in (buffer for buffer in workload.buffers if buffer.is_output):
        buffers[buffer.name], data = data[: buffer.size], data[buffer.size :]
    return buffers | {"report": Report(*struct.unpack("<iIII", buffers["report"]))}
