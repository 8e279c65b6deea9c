"""The one error that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class StudyError(ValueError):
    """A fault in the user's settings or files. Commands show its message with no traceback."""


@contextmanager
def about(subject: str) -> Iterator[None]:
    """Put `subject`, such as a study or a file, in front of any StudyError raised inside."""
    try:
        yield
    except StudyError as error:
        raise StudyError(f"{subject}: {error}") from None
