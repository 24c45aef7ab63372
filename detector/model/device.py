"""Choosing a device that works, and the precision that suits it."""

import logging
import os
import warnings
from pathlib import Path

import psutil
import torch
from threadpoolctl import threadpool_limits

from detector.errors import DetectorError, describe
from detector.model.cores import usable_cores

MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")  # cgroup v2, v1

log = logging.getLogger(__name__)


def choose_device(name: str) -> torch.device:
    """`name` is auto, cpu, cuda or cuda:N."""
    if (quota := usable_cores()) < (os.cpu_count() or 1):
        # Torch and BLAS count the host's cores; under a CPU quota, that many threads only wait for each other.
        torch.set_num_threads(min(torch.get_num_threads(), quota))
        threadpool_limits(quota, "blas")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    try:
        device = torch.device("cuda" if name == "auto" else name)
        with warnings.catch_warnings(action="ignore"):
            # A build without kernels for the card still calls it available; only a real operation tells.
            ones = torch.ones(8, 8, device=device)
            (ones @ ones).softmax(0).sum().item()
    except (RuntimeError, AssertionError) as error:
        return fall_back_to_cpu(name, error)
    return device


def fall_back_to_cpu(name: str, error: Exception) -> torch.device:
    """The CPU with a warning, unless the user asked for the device that failed."""
    if name != "auto":
        raise DetectorError(f"cannot run on {name}: {describe(error)}. Use --device cpu.") from None
    log.warning("Warning: the GPU cannot run the model (%s). Using the CPU.", describe(error))
    return torch.device("cpu")


def device_name(device: torch.device) -> str:
    return f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else str(device)


def memory_bytes(device: torch.device) -> int:
    """The card's memory, or the least of the machine's and a container's limit."""
    if device.type == "cuda":
        return torch.cuda.get_device_properties(device).total_memory
    limits = [path.read_text().strip() for path in map(Path, MEMORY_LIMITS) if path.is_file()]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())])


def training_precision(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def scoring_precision(device: torch.device) -> torch.dtype:
    """A GPU mixes cases in a batch, where bfloat16's rounding would let one move another's answer."""
    has_tensor_cores = device.type == "cuda" and torch.cuda.get_device_capability(device) >= (7, 0)  # GTX 1080: 6.1
    return torch.float16 if has_tensor_cores else torch.float32


def autocast(device: torch.device, precision: torch.dtype) -> torch.autocast:
    reduced = precision != torch.float32
    return torch.autocast(device.type, precision if reduced else None, enabled=reduced)
