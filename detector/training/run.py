"""`detector train` from top to bottom: read, start or resume, step, calibrate, write."""

import logging
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors.torch import save

from detector import __version__
from detector.errors import DetectorError
from detector.files import ensure_writable, sha256
from detector.model.calibration import Calibration
from detector.model.checkpoint import CONFIG_FILE, write_checkpoint
from detector.model.device import choose_device, device_name
from detector.model.encoder import encoder_folder, pinned
from detector.model.engine import Engine
from detector.model.network import Network
from detector.model.recipe import Recipe
from detector.text.windows import Windower
from detector.training.calibrate import fit_calibration, known_languages
from detector.training.data import read_labelled, read_unlabelled
from detector.training.loop import Limits, run_steps
from detector.training.probe import fit_probe
from detector.training.sampling import Batches
from detector.training.splits import Splits, split
from detector.training.state import STATE_FILE, Progress, load_state
from detector.training.trainer import Trainer
from detector.training.validation import HeldOutPairs
from detector.training.wordnet import load_synonyms

# With no limit given, a run makes ten passes over a small source and stops here on a large one.
DEFAULT_EPOCHS, DEFAULT_STEPS = 10, 3000
# Short texts are where states differ, and they are cheap; calibration must cover every length.
VALIDATION_WORDS, CALIBRATION_WORDS = 100, 400
FEWEST_CALIBRATION_TEXTS = 10  # of each class

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class DataFiles:
    source: Path
    target: Path
    val: Path | None


def train(data: DataFiles, recipe: Recipe, out: Path, limits: Limits, resume: bool, device_wanted: str) -> None:
    _check_out(out, resume)
    synonyms = load_synonyms()
    folder = encoder_folder(recipe.encoder, recipe.revision)
    recipe = pinned(recipe, folder)
    windower = Windower(folder, recipe.window_tokens)
    target = read_unlabelled(data.target, windower.rarity)
    val = read_labelled(data.val, windower.rarity) if data.val else None
    splits = split(read_labelled(data.source, windower.rarity), val, recipe)
    if splits.held_domains:
        log.info("Held out of training: %s", ", ".join(splits.held_domains))
    if limits == Limits(None, None):
        limits = replace(limits, steps=min(-(-DEFAULT_EPOCHS * len(splits.train) // recipe.batch_size), DEFAULT_STEPS))

    device = choose_device(device_wanted)
    log.info("Training on %s.", device_name(device))
    torch.manual_seed(recipe.seed)
    network = Network(recipe, folder, device)
    batches = Batches(splits.train, target, synonyms, windower, recipe)
    progress = Progress(recipe, {role: sha256(path) for role, path in asdict(data).items() if path})
    if (out / STATE_FILE).exists():
        progress, state = load_state(out, expected=progress)
        trainer = Trainer(network, recipe, device)
        trainer.restore(state)
        log.info("Resuming after step %d.", progress.step)
    else:
        if recipe.head == "linear" and recipe.probe_pairs:
            fit_probe(network, batches, recipe, device)
        trainer = Trainer(network, recipe, device)

    validation = HeldOutPairs(splits.validation, recipe.validation_pairs, VALIDATION_WORDS, windower)
    best = run_steps(trainer, batches, validation, progress, limits, out)

    network.load_trained_weights(best.weights)
    calibration = _calibrate(Engine(network.eval(), device), splits, windower, recipe)
    record = {
        "steps": progress.step,
        "minutes": round(progress.seconds / 60, 1),
        "kept_step": best.step,
        "validation_auc": round(best.auc, 4),
        "held_domains": splits.held_domains,
        "data_sha256": progress.checksums,
        "versions": {"detector": __version__} | {name: version(name) for name in ("torch", "transformers", "peft")},
    }
    write_checkpoint(out, save(best.weights), recipe, calibration, record)
    log.info("Wrote %s: step %d of %d, validation AUC %.4f.", out, best.step, progress.step, best.auc)


def _check_out(out: Path, resume: bool) -> None:
    if (out / STATE_FILE).exists():
        if not resume:
            raise DetectorError(f"{out} holds an earlier run; go on with --resume, or choose another --out")
    elif (out / CONFIG_FILE).exists():
        raise DetectorError(f"{out} holds a checkpoint, and no training state to resume; choose another --out")
    elif resume:
        log.info("%s holds no training state, so this run starts from the beginning.", out)
    ensure_writable(out)


def _calibrate(engine: Engine, splits: Splits, windower: Windower, recipe: Recipe) -> Calibration:
    known = known_languages(splits.train)
    machines = sum(example.is_machine for example in splits.calibration)
    if min(machines, len(splits.calibration) - machines) < FEWEST_CALIBRATION_TEXTS:
        log.warning("Warning: too few held-out texts to calibrate on, so probabilities are the network's own.")
        return Calibration(languages=known)
    log.info("Calibrating on %d held-out texts.", len(splits.calibration))
    pairs = HeldOutPairs(splits.calibration, 2 * recipe.validation_pairs, CALIBRATION_WORDS, windower)
    return fit_calibration(pairs.raw_logits(engine), pairs.lengths, pairs.languages, known)
