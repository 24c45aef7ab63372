"""Other detectors. Each gives a text a number that is higher for a machine."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from transformers import AutoModelForCausalLM, AutoModelForSequenceClassification, AutoTokenizer

from benchmarks.pipeline import OPENAI
from detector.model.device import choose_device
from detector.training.formats import Example

SMALL, SMALL_INSTRUCT = "HuggingFaceTB/SmolLM2-135M", "HuggingFaceTB/SmolLM2-135M-Instruct"
MOST_TOKENS = 512

Peer = Callable[[str], float]


def tf_idf(corpus: Sequence[Example]) -> Peer:
    model = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+|[^\w\s]", min_df=3, sublinear_tf=True),
        LogisticRegression(C=10, class_weight="balanced", solver="liblinear"),
    ).fit([example.text for example in corpus], [example.is_machine for example in corpus])
    return lambda text: float(model.decision_function([text])[0])


def openai_detector() -> Peer:
    logits = _logits(OPENAI, AutoModelForSequenceClassification)

    def peer(text: str) -> float:
        fake, real = logits(text)[1]
        return float(fake - real)

    return peer


def small_binoculars() -> Peer:
    """Hans et al., 2024: the performer's log perplexity over the two models' cross-entropy, negated."""
    observer, performer = _logits(SMALL, AutoModelForCausalLM), _logits(SMALL_INSTRUCT, AutoModelForCausalLM)

    def peer(text: str) -> float:
        (ids, observed), (_, performed) = observer(text), performer(text)  # [tokens], [tokens, vocabulary]
        log_performed = performed.log_softmax(-1)
        perplexity = -log_performed[:-1].gather(1, ids[1:, None]).mean()
        return -float(perplexity / -(observed.softmax(-1) * log_performed).sum(-1).mean())

    return peer


def small_fast_detect_gpt() -> Peer:
    """Bao et al., 2024: how many standard deviations likelier the text is than the model's own samples."""
    model = _logits(SMALL, AutoModelForCausalLM)

    def peer(text: str) -> float:
        ids, logits = model(text)
        log_p = logits[:-1].log_softmax(-1)  # [tokens - 1, vocabulary]
        mean = (log_p.exp() * log_p).sum(-1)
        variance = (log_p.exp() * log_p.square()).sum(-1) - mean.square()
        return float((log_p.gather(1, ids[1:, None]).sum() - mean.sum()) / variance.sum().sqrt())

    return peer


@cache
def _logits(name: str, kind: type[AutoModelForCausalLM]) -> Callable[[str], tuple[torch.Tensor, torch.Tensor]]:
    device, tokenizer = choose_device("auto"), AutoTokenizer.from_pretrained(name)
    model = kind.from_pretrained(name, dtype=torch.float32).to(device).eval()

    @lru_cache(maxsize=1)  # Two peers ask one model about the same text in turn.
    @torch.no_grad()
    def ids_and_logits(text: str) -> tuple[torch.Tensor, torch.Tensor]:
        ids = tokenizer(text, truncation=True, max_length=MOST_TOKENS, return_tensors="pt").input_ids.to(device)
        return ids[0], model(ids).logits[0]

    return ids_and_logits
