"""Opens the user's files, and words what can go wrong with that."""

import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from catstudy.errors import StudyError


def plain(text: str) -> str:
    """One spelling of labels that look the same: composed accents, and ordinary spaces."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").strip("\u200b\ufeff")
    return text.strip()


def require_file(path: Path) -> None:
    if not path.is_file():
        raise StudyError("is not a file" if path.exists() else "no such file")


@contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    require_file(path)
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise StudyError(
            "is not UTF-8 text; save it with that encoding (in Excel, as 'CSV UTF-8' or .xlsx)"
        ) from None
    except OSError as error:
        raise StudyError(f"cannot be read: {error.strerror}") from None
