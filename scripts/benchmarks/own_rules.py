"""Users' own functions for wide.py: `max_info` and the SE stop, written again."""

from typing import Any


def information(test: Any, item: Any, params: Any) -> float:
    return item.information


def precise(test: Any, params: Any) -> bool:
    return test.se[0] <= params.se
