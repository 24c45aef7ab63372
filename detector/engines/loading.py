"""Choosing the engine. Torch takes seconds to import, so it waits until it is known to be needed."""

import ctypes
import logging
import os
from pathlib import Path

from detector.engines.engine import Engine
from detector.errors import DetectorError
from detector.model.checkpoint import Checkpoint

# Without one of these, no build of torch finds a GPU: NVIDIA on Linux and on Windows, and AMD.
DRIVER_LIBRARIES, DRIVER_DEVICE = ("libcuda.so.1", "nvcuda.dll"), Path("/dev/kfd")

log = logging.getLogger(__name__)


def load_engine(checkpoint: Checkpoint, device: str) -> Engine:
    """A GPU where one is wanted and works, then int8 on the CPU, and last float32 on the CPU."""
    cpu_engine = os.environ.get("DETECTOR_ENGINE") or "int8"
    if cpu_engine not in ("int8", "torch"):
        raise DetectorError(f"DETECTOR_ENGINE is int8 or torch, not {cpu_engine!r}")
    if device != "cpu" and (device != "auto" or _has_gpu_driver()):
        from detector.engines.torch_engine import load_on_gpu

        if engine := load_on_gpu(checkpoint, device):
            return engine
    if cpu_engine == "int8":
        from detector.engines.int8_engine import Int8Engine

        try:
            return Int8Engine(checkpoint)
        except DetectorError as error:
            log.warning("Warning: %s. Scoring with torch, which is slower.", error)
    from detector.engines.torch_engine import load_on_cpu

    return load_on_cpu(checkpoint)


def _has_gpu_driver() -> bool:
    for name in DRIVER_LIBRARIES:
        try:
            ctypes.CDLL(name)
        except OSError:
            continue
        return True
    return DRIVER_DEVICE.exists()
