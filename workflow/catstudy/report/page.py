"""The report as one self-contained HTML file."""

import base64
import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from catstudy.report.blocks import MISSING, Section, TableBlock

_NUMBER = re.compile(rf"[<>]?\s?[−+-]?[\d.∞][\d.,%*\s()−+±∞{MISSING}-]*|{MISSING}?")


def _inline(png: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(png.read_bytes()).decode()


def _numeric_columns(table: TableBlock) -> list[bool]:
    columns = range(len(table.header))
    return [all(_NUMBER.fullmatch(row[column]) for row in table.rows) for column in columns]


def write_page(path: Path, title: str, sections: Sequence[Section], lead: str = "") -> None:
    """Write the sections that have any blocks, under a contents list. All text is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        inline=_inline, numeric_columns=_numeric_columns, kind=lambda block: type(block).__name__
    )
    page = environment.get_template("page.html").render(
        title=title, lead=lead, sections=[section for section in sections if section.blocks]
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8")
