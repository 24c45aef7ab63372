"""An evaluation as a table, in each format."""

import json
import re
from dataclasses import asdict

from tabulate import tabulate

from detector.pan.bootstrap import Line, Summary
from detector.pan.measures import MEASURES
from detector.report.wording import harmless

STYLES = {"text": "simple", "markdown": "pipe", "latex": "latex_booktabs"}


def format_summary(summary: Summary, format_: str) -> str:
    if format_ == "json":
        return json.dumps(asdict(summary), indent=2)
    header, *rows = table(summary)
    if format_ == "markdown":
        rows = [[re.sub(r"[\\`*_<>\[\]|&~$]", r"\\\g<0>", name), *cells] for name, *cells in rows]
    alignment = ["left", *["right"] * (len(header) - 1)]
    return str(tabulate(rows, header, STYLES[format_], disable_numparse=True, colalign=alignment))


def table(summary: Summary) -> list[list[str]]:
    """The header, then a row for each source, the overall figures with their intervals, and the rank."""
    header = ["source", "cases", *MEASURES, "95% interval"]
    if summary.overall.difference:
        header += ["difference", "95% interval", "p"]
    rows = [header, *(_row(harmless(" ".join(name.split())), line) for name, line in summary.sources.items())]
    rows.append(_row("overall", summary.overall))
    for label, end in (("95% from", "low"), ("95% to", "high")):
        rows.append([label, "", *(f"{getattr(e, end):.3f}" if e else "-" for e in summary.overall.measures.values())])
    if summary.rank:
        rows.append(_row("rank", summary.rank))
    return [row + [""] * (len(header) - len(row)) for row in rows]


def _row(name: str, line: Line) -> list[str]:
    values = {measure: f"{estimate.value:.3f}" if estimate else "-" for measure, estimate in line.measures.items()}
    mean, gap = line.measures["mean"], line.difference
    assert mean is not None  # An undefined measure counts as 0 in it.
    row = [
        name,
        str(line.cases),
        *(values.get(measure, "") for measure in MEASURES),
        f"{mean.low:.3f} to {mean.high:.3f}",
    ]
    return row + ([f"{gap.value:+.3f}", f"{gap.low:+.3f} to {gap.high:+.3f}", f"{gap.p:.3f}"] if gap else [])
