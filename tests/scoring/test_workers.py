"""The worker processes that keep a GPU fed. They need no GPU."""

from itertools import count, islice

import psutil
import pytest

from detector.scoring.preparation import Preparer
from detector.scoring.workers import prepare_ahead
from support import GERMAN, make_text

CHUNKS = [[make_text(i % 2 == 1, i), "", f"**{GERMAN}** {i}"] for i in range(7)]


@pytest.fixture
def preparer(checkpoint):
    return Preparer(checkpoint)


def test_workers_give_the_same_texts_in_order(preparer, caplog):
    assert list(prepare_ahead(preparer, CHUNKS, workers=2)) == list(map(preparer.prepare, CHUNKS))
    assert not caplog.text


def test_they_read_only_a_little_ahead(preparer):
    numbers = count()
    assert len(list(islice(prepare_ahead(preparer, ([str(i)] for i in numbers), workers=2), 3))) == 3
    assert next(numbers) <= 6


def test_no_text_is_lost_when_a_worker_dies(preparer, caplog):
    stream = prepare_ahead(preparer, CHUNKS, workers=1)
    first = list(islice(stream, 2))
    for child in psutil.Process().children():
        if "LokyProcess" in " ".join(child.cmdline()):
            child.kill()
    assert [*first, *stream] == list(map(preparer.prepare, CHUNKS))
    assert caplog.text.count("worker processes failed") == 1


def test_an_error_in_the_callers_input_is_not_taken_for_a_workers(preparer):
    def chunks():
        yield from CHUNKS[:2]
        raise OSError("the disk is gone")

    with pytest.raises(OSError, match="the disk is gone"):
        list(prepare_ahead(preparer, chunks(), workers=1))
