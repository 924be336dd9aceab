"""nttbench. These names are its whole public Python surface; every module below them is internal."""

from nttbench.errors import NttbenchError
from nttbench.results import Failure, Measurement, Results, load_results

__all__ = ["Failure", "Measurement", "NttbenchError", "Results", "load_results"]
