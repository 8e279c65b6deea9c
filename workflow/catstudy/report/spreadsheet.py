"""CSV files that a spreadsheet opens as data, whatever the labels in them."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

# A spreadsheet runs text that starts with one of these signs, unless it is a plain number.
_FORMULA = re.compile(r"(?![+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)(\s*[=+\-@]|[\t\r])")


def as_text(value: Any) -> Any:
    """The value, behind an apostrophe if a spreadsheet would run it."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write UTF-8 with the byte order mark by which Excel knows it."""
    safe = frame.copy(deep=False)
    for position, kind in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(kind):
            cells = [as_text(value) for value in frame.iloc[:, position].tolist()]
            safe.isetitem(position, pd.array(cells, dtype=object))
    path.parent.mkdir(parents=True, exist_ok=True)
    header = [str(as_text(name)) for name in frame.columns]
    safe.to_csv(path, index=False, header=header, encoding="utf-8-sig")
