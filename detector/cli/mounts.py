"""Catching a forgotten `docker run -v`, which would leave the results inside the container."""

import os
from pathlib import Path

from detector.errors import DetectorError

# Only entrypoint.sh sets this. TIRA bypasses the entrypoint and collects the output in its own way.
GUARD = "DETECTOR_REQUIRE_MOUNTS"


def require_mount(path: Path) -> None:
    """Refuse a path that lies in the container's own file system."""
    if not os.environ.get(GUARD):
        return
    import psutil

    mounts = {Path(partition.mountpoint) for partition in psutil.disk_partitions(all=True)} - {Path("/")}
    path = path.resolve()
    if not any(path.is_relative_to(mount) for mount in mounts):
        raise DetectorError(
            f"{path} is not mounted from outside the container. Mount the input and the output, as in\n"
            '    docker run --rm -v "$PWD/in:/input:ro" -v "$PWD/out:/output" IMAGE'
        )
