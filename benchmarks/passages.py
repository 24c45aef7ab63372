"""How often `explain` puts a passage on the right side, in texts that are half human and half machine."""

from pathlib import Path
from statistics import fmean

import click

from benchmarks.sets import read_set, sampling_command
from detector import Detector
from detector.report.wording import BAND_EDGES


@sampling_command(most=150)
def main(pairs: Path, truth: Path, sources: str, sample: int, model: Path | None) -> None:
    """Join the first half of each text1 to the second half of its text2. A passage belongs to its larger part."""
    cases, text2_is_human = read_set(pairs, truth).sample(sources, sample)
    detector = Detector.load(model)
    on_own_side: dict[str, list[float]] = {"human": [], "machine": []}
    for (text1, text2), starts_as_machine in zip(cases, text2_is_human, strict=True):
        first, second = text1.split(), text2.split()
        opening = " ".join(first[: len(first) // 2])
        for passage in detector.explain(" ".join([opening, *second[len(second) // 2 :]])).passages:
            if ((passage.start + passage.end) / 2 < len(opening)) == starts_as_machine:
                on_own_side["machine"].append(passage.probability)
            else:
                on_own_side["human"].append(1 - passage.probability)
    for author, found in on_own_side.items():
        right, coloured_wrong = fmean(p > 0.5 for p in found), fmean(p < BAND_EDGES[1] for p in found)
        click.echo(
            f"{len(found)} {author} passages: {right:.1%} on the right side, {coloured_wrong:.1%} in the other's colour"
        )


if __name__ == "__main__":
    main()
