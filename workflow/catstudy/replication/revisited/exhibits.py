"""The revisited study's table and figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from catstudy.replication.designs import BANKS, CORRELATIONS
from catstudy.replication.paper import Paper
from catstudy.replication.plots import Curves, draw_curves, method_styles
from catstudy.replication.revisited.claims import claim
from catstudy.replication.run import Resampled, Run
from catstudy.replication.tseng_hsu.accuracy import Accuracy, read_tests
from catstudy.replication.verdicts import Verdict
from catstudy.report.blocks import (
    FigureBlock,
    Section,
    TableBlock,
    save_figure,
    save_table,
    with_error,
)
from catstudy.report.style import legend, new_figure

_INDICES = {
    "bias": "mean_bias",
    "absolute bias": "absolute_bias",
    "SE": "mean_se",
    "total RMSE": "mean_rmse",
}


def _analyse(run: Run) -> Resampled[Accuracy]:
    theta, tests = read_tests(run)
    return Resampled(Accuracy(theta, tests), [Accuracy(theta, c) for c in run.resamples(tests)])


def _accuracy_table(results: Resampled[Accuracy], run: Run, out: Path) -> TableBlock:
    factors = run.design.factors
    frame = pd.MultiIndex.from_product(list(factors.values()), names=list(factors)).to_frame(False)
    shown = frame.astype(str)
    estimates = results.estimate(lambda r: [getattr(r, name).ravel() for name in _INDICES.values()])
    for label, values, errors in zip(_INDICES, *estimates, strict=True):
        frame[label], frame[f"{label} mc_error"] = values, errors
        shown[label] = list(map(with_error, values, errors))
    frame, shown = (t.sort_values(["bank", "correlation"], kind="stable") for t in (frame, shown))
    caption = "Means over the 21 combinations at 50 items, with Monte Carlo errors in brackets."
    return save_table(frame, out, "accuracy", caption, shown)


def _by_condition(curves: Curves, x: np.ndarray, labels: tuple[str, str], run: Run) -> Figure:
    """A panel for each bank and correlation. `x` has a row for each correlation."""
    figure, axes = new_figure(2, 3, sharey="row", height=4.6)
    looks = method_styles(run.design.factors["method"])
    for (b, c), ax in np.ndenumerate(axes):
        draw_curves(ax, x[c], (curves[0][:, b, c], curves[1][:, b, c]), looks)
        title = f"Bank {BANKS[b]}, correlation {CORRELATIONS[c]}"
        ax.set(title=title, xlabel=labels[0], ylabel=labels[1])
        ax.label_outer()
    legend(figure, looks)
    return figure


def _figures(results: Resampled[Accuracy], run: Run, out: Path) -> Iterator[FigureBlock]:
    # Every item loads on all three dimensions, so their mean says how hard the test must be.
    level = results.observed.theta.mean(axis=1)
    for name, label, statistic in (
        ("rmse", "Total RMSE", lambda r: r.total_rmse),
        ("se", "SE", lambda r: r.se),
        ("bias", "Bias", lambda r: r.bias.mean(axis=3)),
    ):
        labels = ("Mean of the three true θ", label)
        figure = _by_condition(results.estimate(statistic), level, labels, run)
        how = "summed" if name == "rmse" else "averaged"
        caption = f"{label} of each combination, {how} over dimensions, in 95% Monte Carlo bands."
        yield save_figure(figure, out, name, caption)


def _exhibits(results: Resampled[Accuracy], run: Run, out: Path) -> list[Section]:
    return [Section("Accuracy", [*_figures(results, run, out), _accuracy_table(results, run, out)])]


_WORDS = dict(zip(Verdict, ("yes", "not decidable", "no"), strict=True))
PAPER = Paper(Path(__file__).parent, claim.collected, _analyse, _exhibits, _WORDS)
