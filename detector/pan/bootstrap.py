"""The measures with 95% intervals, and a paired test between two systems."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from detector.pan.cases import PAIRS
from detector.pan.measures import MEASURES, measures, rank
from detector.pan.truth import Truth

SAMPLES = 1000
COUNTS_AT_ONCE = 2_000_000  # Bounds the memory.


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Difference(Estimate):
    """This system minus the other."""

    p: float  # two-sided


@dataclass(frozen=True)
class Line:
    cases: int
    measures: dict[str, Estimate | None]  # None where undefined
    difference: Difference | None  # of the mean


@dataclass(frozen=True)
class Summary:
    sources: dict[str, Line]
    overall: Line
    rank: Line | None  # Only pairs have one. It stands under "mean".


def summarise(truth: Truth, answers: np.ndarray, other: np.ndarray | None = None) -> Summary:
    systems = [answers] if other is None else [answers, other]
    groups = [*truth.sources.values(), list(range(len(answers)))]
    # [groups, systems, 1 + SAMPLES, MEASURES]. Both systems meet the same samples, which makes the test paired.
    values = np.concatenate(
        [
            [
                [measures(truth.positive[group], system[group], counts[:, group]) for system in systems]
                for group in groups
            ]
            for counts in _counts(truth)
        ],
        axis=2,
    )
    *by_source, overall = (_line(len(group), drawn, MEASURES) for group, drawn in zip(groups, values, strict=True))
    ranks = rank((values[:-1] if by_source else values)[..., -1:])
    ranked = _line(len(answers), ranks, MEASURES[-1:]) if truth.format == PAIRS else None
    return Summary(dict(zip(truth.sources, by_source, strict=True)), overall, ranked)


def _counts(truth: Truth) -> Iterator[np.ndarray]:
    """[samples, cases] at a time: first the data as it is, then samples drawn within each source."""
    cases, rng = len(truth.ids), np.random.default_rng(0)
    strata = [np.array(places) for places in truth.sources.values()]
    strata.append(np.setdiff1d(np.arange(cases), [place for places in strata for place in places]))
    yield np.ones((1, cases))
    at_once = max(COUNTS_AT_ONCE // cases, 1)
    for done in range(0, SAMPLES, at_once):
        samples = min(at_once, SAMPLES - done)
        drawn = np.concatenate([rng.choice(places, (samples, len(places))) for places in strata], axis=1)
        yield np.array([np.bincount(sample, minlength=cases) for sample in drawn], dtype=float)


def _line(cases: int, values: np.ndarray, names: tuple[str, ...]) -> Line:
    """`values` is [systems, 1 + SAMPLES, names]."""
    estimates = {
        name: None if np.isnan(column[0]) else Estimate(*_interval(column))
        for name, column in zip(names, values[0].T, strict=True)
    }
    if len(values) == 1:
        return Line(cases, estimates, None)
    gaps = values[0, :, -1] - values[1, :, -1]
    rarer_side = min(np.sum(gaps[1:] <= 0), np.sum(gaps[1:] >= 0))
    return Line(cases, estimates, Difference(*_interval(gaps), p=min(2 * float(rarer_side + 1) / (SAMPLES + 1), 1)))


def _interval(values: np.ndarray) -> tuple[float, float, float]:
    low, high = np.nanquantile(values[1:], [0.025, 0.975])
    return float(values[0]), float(low), float(high)
