"""A linear model on hashed tokens and token pairs. It errs on other texts than the encoder, at almost no cost."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

KEY = "ngrams"  # in a checkpoint's weights: [BUCKETS], float16
# The hash is part of the checkpoint format.
BITS = 20
BUCKETS = 2**BITS
SPREAD = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio, which spreads keys evenly over the top bits


def buckets(window: Sequence[int]) -> np.ndarray:
    """Each bucket counts once, so that a topic's repeated words do not outweigh the style."""
    single = (np.asarray(window, dtype=np.uint64) + np.uint64(1)) * SPREAD
    pairs = (single[:-1] ^ (single[1:] >> np.uint64(32))) * SPREAD
    return np.unique(np.concatenate([single, pairs]) >> np.uint64(64 - BITS)).astype(np.int32)


def ngram_logit(weights: np.ndarray | None, windows: Sequence[Sequence[int]]) -> float:
    """The mean over a text's windows; above 0 leans to the machine."""
    if weights is None:
        return 0
    return float(np.mean([weights[some].sum(dtype=float) / np.sqrt(len(some)) for some in map(buckets, windows)]))


def read_ngrams(path: Path) -> np.ndarray | None:
    with safe_open(path, "numpy") as file:
        return file.get_tensor(KEY) if KEY in set(file.keys()) else None
