"""Settings of a study that change its tables and figures, and none of its tests."""

from catstudy.study.base import Number, Positive, Settings

Level = str | int | float | bool


class ReportScale(Settings):
    """A linear scale for figures and tables: score = mean + sd × θ."""

    mean: Number = 0.0
    """The score at θ = 0."""
    sd: Positive = 1.0
    """Score points in one unit of θ."""


class Presentation(Settings):
    """How a study is analysed and reported."""

    title: str | None = None
    """The report's heading. Default: the study's name."""
    report_scale: ReportScale | None = None
    baseline: dict[str, Level] | None = None
    """The condition that others are compared with, as `{factor: level}`."""
    paper: str | None = None
    """The published study whose tables, figures and findings to reproduce from these cells."""
