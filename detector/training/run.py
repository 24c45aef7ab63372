"""`detector train` from top to bottom: read, start or resume, step, calibrate, write."""

import logging
import math
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

import torch
from safetensors.torch import load_file, save

from detector import __version__
from detector.errors import DetectorError
from detector.files import ensure_writable
from detector.model.checkpoint import (
    CONFIG_FILE,
    OTHER_LANGUAGES,
    WEIGHTS_FILE,
    copy_checkpoint,
    read_config,
    write_checkpoint,
)
from detector.model.device import choose_device, device_name, memory_bytes, training_precision
from detector.model.encoder import encoder_folder, pinned
from detector.model.network import Network
from detector.model.recipe import Recipe
from detector.text.windows import Windower
from detector.training.calibrate import calibrate
from detector.training.data import read_labelled, read_unlabelled
from detector.training.formats import checksum
from detector.training.int8 import cpu_has_int8, use_int8
from detector.training.loop import Limits, Loop
from detector.training.probe import fit_probe
from detector.training.processes import Processes
from detector.training.sampling import Batches
from detector.training.splits import split
from detector.training.state import STATE_FILE, Progress, Weights, load_state
from detector.training.trainer import Trainer
from detector.training.validation import HeldOutPairs
from detector.training.wordnet import load_synonyms

# Short texts are where states differ, and they are cheap.
VALIDATION_WORDS = 100
ROOMY_BYTES = 7 * 2**30  # The default recipe takes about 6 GB on the CPU.

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """All of a run that is not its recipe."""

    source: Path
    target: Path
    val: Path | None
    parent: Path | None
    out: Path
    limits: Limits
    resume: bool
    overwrite: bool
    device: str


def train(job: Job, recipe: Recipe) -> None:
    processes = Processes(choose_device(job.device))
    if not processes.is_main:
        logging.getLogger("detector").setLevel(logging.ERROR)
    resuming = _check_out(job)
    if processes.from_main(resuming) != resuming:
        raise DetectorError(f"to resume on several machines, each needs the same {job.out / STATE_FILE}")
    synonyms = load_synonyms()
    parent = read_config(job.parent) if job.parent else None
    folder = encoder_folder(recipe.encoder, recipe.revision)
    recipe = pinned(recipe, folder)
    progress = Progress(recipe, _checksums(job) | ({"from": parent.weights_sha256} if parent else {}))
    if resuming:
        progress, state = load_state(job.out, expected=progress)

    windower = Windower(folder, recipe.window_tokens)
    target = read_unlabelled(job.target, windower.rarity)
    val = read_labelled(job.val, windower.rarity, "val") if job.val else None
    splits = split(read_labelled(job.source, windower.rarity), val, recipe)
    if splits.held_domains:
        log.info("Held out of training: %s", ", ".join(splits.held_domains))
    batches = Batches(splits.train, target, synonyms, windower, recipe)

    device = processes.device
    if memory_bytes(device) < ROOMY_BYTES and not recipe.gradient_checkpointing:
        log.info("Memory is short, so gradient checkpointing is on. It changes the speed, not the result.")
        recipe = replace(recipe, gradient_checkpointing=True)
    torch.manual_seed(recipe.seed)
    network = Network(recipe, folder, device)
    precision, numbers = _set_precision(network, windower, recipe, device)
    shared = f", in {processes.count} processes" * (processes.count > 1)
    log.info("Training on %s with %s%s.", device_name(device), numbers, shared)
    if job.parent:
        network.load_checkpoint(job.parent)
    elif recipe.probe_pairs and not resuming:
        fit_probe(network, batches, recipe, device, precision)
    trainer = Trainer(network, recipe, processes, precision)
    if resuming:
        trainer.restore(state)
        log.info("Resuming after step %d.", progress.step)

    validation = HeldOutPairs(splits.validation, recipe.validation_pairs, VALIDATION_WORDS, windower)
    limits = job.limits if job.limits != Limits() else _default_limits(recipe, len(splits.train))
    best = Loop(trainer, batches, validation, progress, job.out).run(limits)
    if not processes.is_main:
        return

    if job.parent and recipe.parent_share:
        weights = _blended(best.weights, job.parent, recipe.parent_share)
        with trainer.engine(weights) as engine:
            best = replace(best, weights=weights, auc=validation.auc(engine))
    with trainer.engine(best.weights) as engine:
        calibration = calibrate(engine, splits, windower, recipe, parent.calibration if parent else None)
    record = {
        "steps": progress.step,
        "minutes": round(progress.seconds / 60, 1),
        "kept_step": best.step,
        "validation_auc": round(best.auc, 4),
        "held_domains": splits.held_domains,
        "data_sha256": progress.checksums,
        "versions": {"detector": __version__} | {name: version(name) for name in ("torch", "transformers", "peft")},
    }
    write_checkpoint(job.out, save(best.weights), recipe, calibration, record)
    if job.parent and (job.parent / OTHER_LANGUAGES).is_dir() and not (job.out / OTHER_LANGUAGES).exists():
        copy_checkpoint(job.parent / OTHER_LANGUAGES, job.out / OTHER_LANGUAGES)
        log.info("Texts that are not English go to %s, which is the parent's, unchanged.", job.out / OTHER_LANGUAGES)
    log.info("Wrote %s: step %d of %d, validation AUC %.4f.", job.out, best.step, progress.step, best.auc)


def _set_precision(
    network: Network, windower: Windower, recipe: Recipe, device: torch.device
) -> tuple[torch.dtype, str]:
    """The type to autocast to, and the name of the one that the encoder's products then have."""
    if recipe.reduced_precision and training_precision(device) == torch.bfloat16:
        return torch.bfloat16, "bfloat16"
    suits_int8 = recipe.reduced_precision and recipe.lora_rank and device.type == "cpu" and cpu_has_int8()
    return torch.float32, "int8" if suits_int8 and use_int8(network, windower) else "float32"


def _blended(weights: Weights, parent: Path, share: float) -> Weights:
    """Two states of one line of training err in different places, and a point between them errs less."""
    before = load_file(parent / WEIGHTS_FILE)
    return {name: weight.cpu().lerp(before[name], share) for name, weight in weights.items()}


def _check_out(job: Job) -> bool:
    """Whether there is a state to resume."""
    has_state = (job.out / STATE_FILE).exists()
    if job.parent and job.out.exists() and job.out.samefile(job.parent):
        raise DetectorError(f"{job.out} is the checkpoint that this run starts from; choose another --out")
    if has_state and not (job.resume or job.overwrite):
        raise DetectorError(f"{job.out} holds an earlier run; give --resume, --overwrite or another --out")
    if not has_state and (job.out / CONFIG_FILE).exists() and not job.overwrite:
        raise DetectorError(f"{job.out} holds a checkpoint and no state to resume; give --overwrite or another --out")
    if job.resume and not has_state:
        log.info("%s holds no training state, so this run starts from the beginning.", job.out)
    ensure_writable(job.out)
    return job.resume and has_state


def _checksums(job: Job) -> dict[str, str]:
    val = {"val": checksum(job.val, "val")} if job.val else {}
    return {"source": checksum(job.source), "target": checksum(job.target)} | val


def _default_limits(recipe: Recipe, texts: int) -> Limits:
    return Limits(steps=min(math.ceil(recipe.epochs * texts / recipe.batch_size), recipe.longest_run or math.inf))
