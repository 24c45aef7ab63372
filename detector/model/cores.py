"""How many cores this process may use."""

import os
from functools import cache

from loky import cpu_count


@cache
def usable_cores() -> int:
    """OMP_NUM_THREADS where it is set, and otherwise the cores within the process's affinity and CPU quota."""
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(wanted), 1) if wanted.isdecimal() else int(cpu_count())
