"""The cache that the studies of one results folder share."""

import fcntl
import os
from dataclasses import dataclass
from pathlib import Path

from catstudy.errors import StudyError

HIDDEN = ".catstudy"  # no study's name starts with a dot


@dataclass(frozen=True)
class Cache:
    """A job's files are named by its key, `<stage>/<digest>`, and differ in their suffix."""

    results: Path

    @property
    def folder(self) -> Path:
        return self.results / HIDDEN

    def path(self, key: str, suffix: str = ".parquet") -> Path:
        return self.folder / f"{key}{suffix}"

    def exposure(self, key: str) -> Path:
        return self.path(key, ".exposure.parquet")

    def description(self, key: str) -> Path:
        return self.path(key, ".json")

    def log(self, key: str) -> Path:
        return self.path(key, ".log")

    def lock(self) -> None:
        """Keep other runs out until this process ends, however it ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise StudyError(f"another run is using {self.results}; wait for it to end") from None
