"""The rows from which op_graphs.py makes its graphs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Row = tuple[str, list[Any], dict[str, Any]]
Floats = Callable[..., np.ndarray]
i32, i64, u64 = np.int32, np.int64, np.uint64


def each(names: str, *inputs: Any, **attributes: Any) -> Iterator[Row]:
    for name in names.split():
        yield name, list(inputs), attributes


def words(*strings: str | bytes) -> np.ndarray:
    return np.array(strings, object)
