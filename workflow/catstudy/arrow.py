"""NumPy arrays to Arrow and back. PyArrow's own converters import pandas, which cell jobs avoid."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd


def to_column(values: np.ndarray) -> pa.Array:
    """Numbers, booleans or text. Each row of a matrix becomes a fixed-size list."""
    if values.ndim == 2:
        return pa.FixedSizeListArray.from_arrays(to_column(values.ravel()), values.shape[1])
    if values.dtype.kind in "OUT":
        encoded = [str(text).encode() for text in values.tolist()]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        kind, buffers = pa.string(), [offsets, b"".join(encoded)]
    elif values.dtype == bool:
        kind, buffers = pa.bool_(), [np.packbits(values, bitorder="little")]
    else:
        kind, buffers = pa.from_numpy_dtype(values.dtype), [np.ascontiguousarray(values)]
    return pa.Array.from_buffers(kind, len(values), [None, *map(pa.py_buffer, buffers)])


def to_array(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """The inverse of `to_column`, for a column with no nulls. Numbers are not copied."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_fixed_size_list(column.type):
        rows = to_array(column.values).reshape(-1, column.type.list_size)
        return rows[column.offset : column.offset + len(column)]
    if pa.types.is_boolean(column.type):
        bits = np.unpackbits(np.frombuffer(column.buffers()[1], np.uint8), bitorder="little")
        return bits[column.offset : column.offset + len(column)].view(bool)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return np.from_dlpack(column)
    return np.array(column.to_pylist(), dtype=str)


def to_table(columns: Mapping[str, np.ndarray | pa.Array]) -> pa.Table:
    arrays = [to_column(c) if isinstance(c, np.ndarray) else c for c in columns.values()]
    return pa.Table.from_arrays(arrays, names=list(columns))


def to_arrays(table: pa.Table | pa.RecordBatch) -> dict[str, np.ndarray]:
    return {name: to_array(table[name]) for name in table.column_names}


def to_frame(table: pa.Table) -> "pd.DataFrame":
    """For users: with Python lists, not arrays, in the list columns."""
    frame = table.to_pandas()
    for field in table.schema:
        if pa.types.is_list(field.type):
            frame[field.name] = frame[field.name].map(np.ndarray.tolist, na_action="ignore")
    return frame
