"""The usual way to score texts, at its best: `python -m benchmarks.pipeline CASES DEVICE BATCH_SIZE`.

It imports nothing from the product, and prints the seconds that the scoring alone took.
"""

import json
import sys
import time
from pathlib import Path

from transformers import pipeline

OPENAI = "openai-community/roberta-base-openai-detector"


def main(cases: Path, device: str, batch_size: int) -> None:
    rows = map(json.loads, cases.read_bytes().splitlines())
    texts = sorted((text for row in rows for key, text in row.items() if key.startswith("text")), key=len)
    classify = pipeline("text-classification", OPENAI, device=device, dtype="float32" if device == "cpu" else "float16")
    started = time.monotonic()
    classify(texts, batch_size=batch_size, truncation=True, max_length=512)
    print(time.monotonic() - started)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
