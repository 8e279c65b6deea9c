"""What a page is made of. Figures and tables are also saved as files of their own."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from catstudy.report.spreadsheet import write_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Mark = Literal["good", "bad", "unsure", "best"]
DPI = 200
MISSING = "–"


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Preformatted text, folded under its summary."""

    text: str
    summary: str


@dataclass(frozen=True)
class FigureBlock:
    name: str
    caption: str
    png: Path
    inches: tuple[float, float]


@dataclass(frozen=True)
class TableBlock:
    name: str
    caption: str
    header: list[str]
    rows: list[list[str]]
    marks: Mapping[tuple[int, str], Mark] = field(default_factory=dict)
    folded: bool = False


Block = Text | Bullets | Code | FigureBlock | TableBlock


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def number(value: float, decimals: int = 3) -> str:
    if math.isnan(value):
        return MISSING
    return f"{value:z,.{decimals}f}".replace("inf", "∞").replace("-", "−")


def with_error(value: float, mcse: float, decimals: int = 3) -> str:
    """A value with its Monte Carlo error in brackets, where it has one."""
    if math.isnan(value) or math.isnan(mcse):
        return number(value, decimals)
    return f"{number(value, decimals)} ({number(mcse, decimals)})"


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return number(value)
    return MISSING if value is None or value is pd.NA else str(value)


def save_figure(figure: "Figure", folder: Path, name: str, caption: str) -> FigureBlock:
    """Write figures/<name>.png and .pdf under `folder`."""
    png = folder / "figures" / f"{name}.png"
    png.parent.mkdir(parents=True, exist_ok=True)
    figure.set_dpi(DPI)
    # Left in place, the layout engine would run again for each format.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(png, dpi=DPI, pil_kwargs={"compress_level": 3})
    figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})
    return FigureBlock(name, caption, png, (figure.get_figwidth(), figure.get_figheight()))


def save_table(
    frame: pd.DataFrame,
    folder: Path,
    name: str,
    caption: str,
    shown: pd.DataFrame | None = None,
    *,
    marks: Mapping[tuple[int, str], Mark] | None = None,
    folded: bool = False,
) -> TableBlock:
    """Write `frame` to tables/<name>.csv under `folder`. The page has `shown`, or else `frame`.

    `marks` colours cells of the page's table, by the row's position and the column's name.
    """
    write_csv(frame, folder / "tables" / f"{name}.csv")
    shown = frame if shown is None else shown
    rows = [[_cell(value) for value in row] for row in shown.itertuples(index=False, name=None)]
    return TableBlock(name, caption, [str(title) for title in shown], rows, marks or {}, folded)
