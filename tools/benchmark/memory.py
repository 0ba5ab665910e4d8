"""A process's peak memory."""

import resource
import sys

# The unit of ru_maxrss, in bytes.
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def peak_mb(usage: resource.struct_rusage | None = None) -> float:
    """This process's, unless another's usage is given."""
    return (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss * _RSS_UNIT / 1e6
