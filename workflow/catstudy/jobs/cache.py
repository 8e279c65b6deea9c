"""The cache that the studies of one results folder share."""

import fcntl
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from catstudy.errors import StudyError

HIDDEN = ".catstudy"  # no study's name starts with a dot
_PARQUET_END = b"PAR1"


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

    def discard_damaged(self, key: str) -> None:
        """No job leaves part of a file, but a copy of the cache that was cut short can."""
        for path in self.path(key), self.exposure(key):
            with suppress(FileNotFoundError), path.open("rb") as file:
                file.seek(max(path.stat().st_size - len(_PARQUET_END), 1))
                if file.read() != _PARQUET_END:
                    path.unlink()

    def lock(self) -> None:
        """Keep other runs out until this process ends, however it ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self.folder / "lock", os.O_WRONLY | os.O_CREAT, 0o666)
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            raise StudyError(f"another run is using {self.results}; wait for it to end") from None
