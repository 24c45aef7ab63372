"""The three plots of an evaluation, as SVG that takes its ink from the page."""

from collections.abc import Mapping
from io import StringIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_curve

from detector.pan.cases import PAIRS
from detector.pan.truth import Truth

INK = "#010203"  # Replaced by the page's text colour, so that the plots follow dark mode.
STYLE: dict[Any, str] = dict.fromkeys(
    ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
) | {
    # Okabe and Ito's blue and orange, which colour-blind readers tell apart.
    "axes.prop_cycle": "cycler(color=['#2f8fd0', '#e69f00']) + cycler(linestyle=['-', '--'])",
    "axes.spines.top": "False",
    "axes.spines.right": "False",
    "legend.frameon": "False",
}


@matplotlib.rc_context(STYLE)
def plots(truth: Truth, systems: Mapping[str, np.ndarray]) -> dict[str, str]:
    """SVG by title. The histogram shows the first system."""
    roc, reliability, histogram = (Figure(figsize=(4, 3.6), layout="constrained").subplots() for _ in range(3))
    classes = ("text1 is human", "text2 is human") if truth.format == PAIRS else ("human", "machine")
    for name, answers in systems.items():
        if 0 < truth.positive.sum() < len(answers):
            roc.plot(*roc_curve(truth.positive, answers)[:2], label=name)
        observed, answered = calibration_curve(truth.positive, answers, pos_label=True, n_bins=10)
        reliability.plot(answered, observed, marker="o", label=name)
    roc.set(xlabel="false positive rate", ylabel="true positive rate")
    reliability.set(xlabel="mean answer", ylabel=f"share where the truth is “{classes[1]}”")
    for axes in (roc, reliability):
        axes.plot([0, 1], [0, 1], color=INK, linestyle=":", linewidth=0.7)
        if len(systems) > 1:
            axes.legend(loc="lower right")
    first = next(iter(systems.values()))
    histogram.hist([first[~truth.positive], first[truth.positive]], bins=20, range=(0, 1), label=list(classes))
    histogram.set(xlabel="answer", ylabel="cases")
    histogram.legend(loc="upper center")
    return {"ROC curve": _svg(roc), "Reliability": _svg(reliability), "Answers by truth": _svg(histogram)}


def _svg(axes: Axes) -> str:
    stream = StringIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(stream, format="svg", transparent=True, metadata={"Date": None})
    svg = stream.getvalue()
    return svg[svg.index("<svg") :].replace(INK, "currentColor")
