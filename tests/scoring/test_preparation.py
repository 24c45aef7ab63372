"""The worker processes that keep a GPU fed. They need no GPU."""

from itertools import count, islice

import psutil
import pytest

from detector.scoring import preparation
from support import GERMAN, make_text

CHUNKS = [[make_text(i % 2 == 1, i), "", f"**{GERMAN}** {i}"] for i in range(7)]


@pytest.fixture
def preparer(checkpoint):
    return preparation.Preparer(checkpoint)


def test_workers_give_the_same_texts_in_order(preparer, caplog):
    assert list(preparer.prepare_ahead(CHUNKS, workers=2)) == list(map(preparer.prepare, CHUNKS))
    assert not caplog.text


def test_they_read_only_a_little_ahead(preparer):
    numbers = count()
    assert len(list(islice(preparer.prepare_ahead(([str(i)] for i in numbers), workers=2), 3))) == 3
    assert next(numbers) <= 6


def test_no_text_is_lost_when_a_worker_dies(preparer, caplog):
    stream = preparer.prepare_ahead(CHUNKS, workers=1)
    first = list(islice(stream, 2))
    for child in psutil.Process().children():
        if "LokyProcess" in " ".join(child.cmdline()):
            child.kill()
    assert [*first, *stream] == list(map(preparer.prepare, CHUNKS))
    assert "worker processes failed" in caplog.text
