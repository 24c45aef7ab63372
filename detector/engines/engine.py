"""What every engine does."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import islice
from statistics import fmean

from detector.errors import DetectorError
from detector.text.windows import Window


class Engine(ABC):
    device_name: str

    @abstractmethod
    def window_logits(self, texts: Sequence[Sequence[Window]]) -> list[float]:
        """The logit of every window, text after text."""

    def machine_logits(self, texts: Sequence[Sequence[Window]]) -> list[float]:
        """Each text's raw logit: the mean over its windows, weighted by their length."""
        logits = iter(self.window_logits(texts))
        means = [fmean(islice(logits, len(windows)), [len(window) for window in windows]) for windows in texts]
        if not all(map(math.isfinite, means)):
            raise DetectorError(f"the model's output on {self.device_name} is not a number")
        return means
