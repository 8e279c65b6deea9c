"""Parquet files that appear whole or not at all, and that say how they were made."""

import json
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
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


@contextmanager
def parquet_stream(
    path: Path, provenance: Mapping[str, Any]
) -> Iterator[Callable[[pa.Table], None]]:
    """Give a function that appends a table to the file. The first table sets the columns."""
    record = json.dumps({"format_version": FORMAT_VERSION, **provenance})
    with atomic(path) as partial, ExitStack() as stack:
        writer = None

        def append(table: pa.Table) -> None:
            nonlocal writer
            if writer is None:
                schema = table.schema.with_metadata({**(table.schema.metadata or {}), _KEY: record})
                writer = pq.ParquetWriter(partial, schema, use_dictionary=_repeating(schema))
                stack.enter_context(writer)
            writer.write_table(table)

        yield append


def _repeating(schema: pa.Schema) -> list[str]:
    """The columns worth a dictionary. Measurements rarely repeat, and trying costs time."""
    return [
        f"{field.name}.list.element" if pa.types.is_list(field.type) else field.name
        for field in schema
        if not pa.types.is_floating(getattr(field.type, "value_type", field.type))
    ]


def write_parquet(
    path: Path, tables: pa.Table | Iterable[pa.Table], provenance: Mapping[str, Any]
) -> None:
    """Write a table, or a stream of at least one, with `provenance` in the file's metadata."""
    with parquet_stream(path, provenance) as append:
        for table in [tables] if isinstance(tables, pa.Table) else tables:
            append(table)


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
