"""One checkpoint, from repaired texts to the evidence on each."""

from collections.abc import Mapping
from pathlib import Path

from detector.model.calibration import Evidence
from detector.model.checkpoint import read_config
from detector.model.encoder import encoder_folder
from detector.text.windows import Windower


class Scorer:
    def __init__(self, checkpoint: Path, device: str) -> None:
        self.config = read_config(checkpoint)
        recipe = self.config.recipe
        encoder = encoder_folder(recipe.encoder, recipe.revision)
        # Torch takes seconds to import, and the errors above should not wait for it.
        from detector.model.engine import Engine

        self.windower = Windower(encoder, recipe.window_tokens)
        self.engine = Engine.load(checkpoint, recipe, encoder, device)

    def evidence(self, languages: Mapping[str, str]) -> dict[str, Evidence]:
        """`languages` maps each text to its language. A text with no tokens gives no evidence."""
        texts = list(languages)
        tokens = {text: ids for text, ids in zip(texts, self.windower.tokens(texts), strict=True) if ids}
        logits = self.engine.machine_logits([self.windower.split(ids) for ids in tokens.values()])
        return {
            text: self.config.calibration.evidence(logit, len(ids), languages[text])
            for (text, ids), logit in zip(tokens.items(), logits, strict=True)
        }
