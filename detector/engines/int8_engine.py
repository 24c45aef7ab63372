"""The CPU's engine: ONNX Runtime on the network's int8 export. It needs no torch."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

import numpy as np
from safetensors import safe_open

from detector.engines.cache import exported
from detector.engines.engine import Engine
from detector.errors import DetectorError, describe
from detector.model.checkpoint import Checkpoint
from detector.model.cores import usable_cores
from detector.text.windows import Window

# The mean error allowed in the self-check, as a share of the range of its float32 logits.
TOLERANCE = 0.1


class Int8Engine(Engine):
    """One window a call, on one thread: no padding, and no answer depends on other cases or on the core count."""

    device_name = "cpu"

    def __init__(self, checkpoint: Checkpoint) -> None:
        path = exported(checkpoint)
        try:
            import onnxruntime

            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1
            options.enable_mem_pattern = False  # It would keep a plan for each length.
            options.log_severity_level = 4
            # The fused operation takes three times as long as its two parts.
            self._session = onnxruntime.InferenceSession(
                path, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
            )
            notes = json.loads(self._session.get_modelmeta().description)
            self._table_file, self._table_key = checkpoint.weight_files[notes["table_file"]], notes["table_key"]
            error = np.abs(np.subtract(self.window_logits([notes["windows"]]), notes["logits"])).mean()
        except Exception as cause:  # The library's errors share no base class.
            raise DetectorError(f"cannot run {path}; if it is damaged, delete it ({describe(cause)})") from None
        if not error <= TOLERANCE * np.ptp(notes["logits"]):
            raise DetectorError(f"the int8 engine failed its self-check on this CPU, with logits off by {error:.2g}")

    def window_logits(self, texts: Sequence[Sequence[Window]]) -> list[float]:
        with ThreadPoolExecutor(usable_cores()) as pool:
            return list(pool.map(self._logit, chain.from_iterable(texts)))

    def _logit(self, window: Window) -> float:
        # The table of token vectors is most of an encoder. Mapped for one window at a time, it stays on disk.
        with safe_open(self._table_file, "np") as file:
            table = file.get_slice(self._table_key)
            vectors = np.stack([table[token] for token in window], dtype=np.float32)  # [tokens, width]
        return float(self._session.run(None, {"vectors": vectors[None]})[0].item())
