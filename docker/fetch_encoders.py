"""Download the base encoders that the checkpoints under the given folders name.

This imports nothing from the package, so that a change to the code downloads nothing again.
"""

import json
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

for config in (path for folder in sys.argv[1:] for path in Path(folder).rglob("config.json")):
    recipe = json.loads(config.read_bytes())["recipe"]
    if not recipe["revision"]:
        sys.exit(f"The checkpoint's encoder is the folder {recipe['encoder']}. Only one from the hub can be baked in.")
    for file in ("config.json", "tokenizer.json", "model.safetensors"):
        hf_hub_download(recipe["encoder"], file, revision=recipe["revision"])
