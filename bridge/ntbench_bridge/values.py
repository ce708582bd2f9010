"""Walks, copies and converts upstream's values."""

import datetime
import math
import pickle
from collections.abc import Iterator
from enum import Enum
from typing import Any

from pydantic import BaseModel

LARGEST_EXACT_INTEGER = 2**53 - 1

# The dict or list that holds a string, its key there, and the model that the holder belongs to.
Place = tuple[Any, Any, Any]


def places(value: object, seen: set[int], owner: object = None) -> Iterator[Place]:
    """Where the strings are. An object with several parents is visited once."""
    if isinstance(value, BaseModel):
        owner, value = value, vars(value)
    if not isinstance(value, dict | list | tuple) or id(value) in seen:
        return
    seen.add(id(value))
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, str):
            yield value, key, owner
        else:
            yield from places(item, seen, owner)


def strings(value: object) -> list[str]:
    return [holder[key] for holder, key, _ in places([value], set())]


def to_json(value: object) -> Any:
    """What JSON or a JavaScript number cannot hold becomes text."""
    if isinstance(value, Enum):
        return to_json(value.value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, int):
        return value if abs(value) <= LARGEST_EXACT_INTEGER else str(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, BaseModel):
        return to_json(vars(value))
    if isinstance(value, dict):
        return {str(key): to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(item) for item in value]
    return value.isoformat() if isinstance(value, datetime.date) else str(value)


class Snapshot:
    """A pickle, since validating a dump would rebuild the environment from its initial lists."""

    def __init__(self, value: object) -> None:
        self._bytes = pickle.dumps(value)

    def copy(self) -> Any:
        return pickle.loads(self._bytes)

    def differs_from(self, value: object) -> bool:
        # Equal values can have unequal pickles.
        return pickle.dumps(value) != self._bytes and not _same(self.copy(), value, set())


def _same(left: Any, right: Any, seen: set[tuple[int, int]]) -> bool:
    """Like `==`, which would trip over NaN and over the cycles that an action awaiting its code makes."""
    if isinstance(left, BaseModel) and type(left) is type(right):
        left, right = vars(left), vars(right)
    if not isinstance(left, dict | list | tuple) or type(left) is not type(right):
        return bool(left == right or (left != left and right != right))
    if (id(left), id(right)) in seen:
        return True
    seen.add((id(left), id(right)))
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(_same(item, right[key], seen) for key, item in left.items())
    return len(left) == len(right) and all(_same(one, other, seen) for one, other in zip(left, right, strict=True))
