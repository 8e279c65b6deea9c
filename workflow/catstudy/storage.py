"""Parquet files that appear whole or not at all, and that say how they were made."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from catstudy.errors import StudyError

FORMAT_VERSION = 1
_KEY = b"catstudy"


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a temporary path, which takes the place of `path` if the block succeeds."""
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())  # a network disk may only now say that it is full
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_parquet(
    path: Path, tables: pa.Table | Iterable[pa.Table], provenance: Mapping[str, Any]
) -> None:
    """Write a table, or a stream of at least one table, with `provenance` in the metadata."""
    stream = iter([tables] if isinstance(tables, pa.Table) else tables)
    first = next(stream)
    record = json.dumps({"format_version": FORMAT_VERSION, **provenance})
    schema = first.schema.with_metadata({**(first.schema.metadata or {}), _KEY: record})
    # Measurements rarely repeat, so trying a dictionary on them only costs time.
    repeating = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with (
        atomic(path) as partial,
        pq.ParquetWriter(partial, schema, use_dictionary=repeating) as writer,
    ):
        for table in chain([first], stream):
            writer.write_table(table)


def read_parquet(path: Path, columns: list[str] | None = None) -> pa.Table:
    """Unlike `pq.read_table`, this does not import pandas."""
    with pq.ParquetFile(path) as file:
        return file.read(columns, use_threads=False)


def read_provenance(path: Path) -> dict[str, Any]:
    """How a result file was made. A file of another format version is refused."""
    try:
        metadata = pq.read_schema(path).metadata or {}
    except pa.ArrowInvalid:
        metadata = {}
    if _KEY not in metadata:
        raise StudyError(f"{path} is damaged, or was not written by catstudy")
    record = json.loads(metadata[_KEY])
    if record["format_version"] != FORMAT_VERSION:
        raise StudyError(
            f"{path} has format version {record['format_version']}, and this catstudy reads "
            f"version {FORMAT_VERSION}; run the study again"
        )
    return record
