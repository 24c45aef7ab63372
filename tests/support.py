"""Small stand-ins for a corpus and an encoder, and ways to run the CLI."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random

import numpy as np
from click.testing import CliRunner
from safetensors.numpy import load_file

from detector.cli import main

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "detector"]

# Two made-up styles that a tiny network can learn to tell apart.
SHARED = ["the", "a", "of", "and", "to", "in", "we", "it", "is", "was", "house", "river", "road", "big", "small"]
HUMAN = ["gonna", "stuff", "yeah", "kinda", "mum", "dunno", "weird", "anyway"]
MACHINE = ["delve", "moreover", "tapestry", "crucial", "foster", "robust", "realm", "overall"]
GERMAN = "Die Fähre kam wieder zu spät, also haben wir unsere Brote am Steg gegessen und gewartet."
WORDNET = """  1 An indented line is the licence.
00000001 06 n 02 house 0 home 0 000 | a dwelling
00000002 17 n 03 river 0 stream 0 water_course 0 000 | flowing water
00000003 06 n 02 road 0 route 0 000 | a way
00000004 00 a 02 big 0 large(a) 0 000 | of great size
00000005 00 a 02 small 0 little 0 000 | of no great size
"""
QUICK = [
    *("--window-tokens", 32, "--shortest-crop", 16, "--batch-size", 8, "--target-batch-size", 4, "--lora-rank", 4),
    *("--probe-pairs", 64, "--validation-pairs", 24, "--validate-every", 5, "--warmup-steps", 2, "--device", "cpu"),
]


def make_text(is_machine, seed=0, words=40):
    rng = Random(f"{is_machine}{seed}")
    drawn = rng.choices(SHARED + 2 * (MACHINE if is_machine else HUMAN), k=words)
    return " ".join(word + "." * (i % 10 == 9) for i, word in enumerate(drawn))


def labelled(topics):
    return [
        {"text": make_text(bool(label), topic), "label": label, "topic": f"topic-{topic}"}
        for topic in range(topics)
        for label in (0, 1)
    ]


def pairs(count, words=40):
    """In the odd ones, text2 is the human's."""
    return [
        {"id": f"p{i}", "text1": make_text(i % 2 == 1, -i, words), "text2": make_text(i % 2 == 0, -i, words)}
        for i in range(count)
    ]


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def read_jsonl(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def run(*words, ok=True, charset="utf-8", **options):
    """The CLI in this process. Any exception but an exit fails the test, as a user would see a traceback."""
    result = CliRunner(charset).invoke(main, list(map(str, words)), catch_exceptions=False, **options)
    assert (result.exit_code == 0) == ok, result.output
    return result


@contextmanager
def start(*words):
    """The CLI in a process of its own, which is killed if it runs for five minutes."""
    # A shell starts background jobs with Ctrl-C ignored, and children would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*COMMAND, *map(str, words)], stderr=subprocess.PIPE, text=True) as process:
        watchdog = threading.Timer(300, process.kill)
        watchdog.start()
        try:
            yield process
            process.wait()
        finally:
            watchdog.cancel()
            process.kill()


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def relative_gap(first, second):
    """Between the gradients of two runs of one step, after which Adam's first moment is a tenth of the gradient."""
    states = [load_file(folder / "training-state.safetensors") for folder in (first, second)]
    keys = [key for key in states[0] if key.startswith("adam.exp_avg/")]
    one, other = (np.concatenate([state[key].ravel() for key in keys]) for state in states)
    return np.linalg.norm(one - other) / np.linalg.norm(one)


def make_encoder(folder, architecture="roberta"):
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers
    from transformers import AutoConfig, AutoModel

    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=400, special_tokens=["<s>", "<pad>", "</s>"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet()
    )
    tokenizer.train_from_iterator([row["text"] for row in labelled(10)], trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    tokens = {"vocab_size": 400, "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    if architecture == "modernbert":
        tokens |= {"cls_token_id": 0, "sep_token_id": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(architecture, max_position_embeddings=514, **sizes, **tokens)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder
