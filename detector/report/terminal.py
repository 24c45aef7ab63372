"""An explanation for the terminal. Each passage has a label, so nothing is lost without colour."""

import textwrap
from collections.abc import Iterator

import click

from detector.report.wording import BANDS, NOT_PROOF, Document

# Blue and orange in 256 colours, of a middle brightness that dark and light terminals both show.
COLOURS = dict(zip(BANDS, (33, 67, None, 137, 166), strict=True))
LABEL_WIDTH = 14


def explanation_lines(headline: str | None, documents: list[Document], width: int) -> Iterator[str]:
    if headline:
        yield click.style(textwrap.fill(headline, width), bold=True) + "\n"
    for document in documents:
        yield click.style(textwrap.fill(f"{document.name}: {document.verdict()}", width), bold=True)
        yield from (textwrap.fill(note, width) for note in document.notes())
        yield ""
        for text, band, probability in document.passages():
            lines = textwrap.wrap(" ".join(text.split()), max(width - LABEL_WIDTH - 3, 20))
            for number, line in enumerate(lines):
                label = (band, probability, "")[min(number, 2)]
                yield click.style(f"{label:>{LABEL_WIDTH}} | {line}", fg=COLOURS[band])
            yield ""
    yield textwrap.fill("Beside each passage: the probability of a machine for it alone, at even odds.", width)
    yield textwrap.fill(NOT_PROOF, width)
