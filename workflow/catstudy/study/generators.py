"""Settings for randomly generated banks."""

from catstudy.study.base import Settings


class Generate(Settings):
    """A randomly generated bank."""
