"""Gives the suites' code a fixed clock, and the random draws of whichever episode is running."""

import datetime
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# Later than every date in the suites' data, as a real clock is.
NOW = datetime.datetime(2026, 1, 15, 12, 0, 0, 500_000)


class Draws:
    """The nth code depends on the seed alone, whatever else was drawn. Recorded values, if given, come first."""

    def __init__(self, seed: str, codes: Sequence[str] = (), order_numbers: Sequence[int] = ()) -> None:
        self.codes: list[str] = []
        self._seed = seed
        self._recorded_codes = iter(codes)
        self._recorded_numbers = iter(order_numbers)
        self._numbers_drawn = 0

    def choices(self, population: str, *, k: int) -> list[str]:
        """Upstream calls this only to make a one-time code."""
        source = random.Random(f"{self._seed}/code/{len(self.codes)}")
        self.codes.append(next(self._recorded_codes, "".join(source.choices(population, k=k))))
        return list(self.codes[-1])

    def randint(self, lowest: int, highest: int) -> int:
        source = random.Random(f"{self._seed}/number/{self._numbers_drawn}")
        self._numbers_drawn += 1
        recorded = next(self._recorded_numbers, None)
        return source.randint(lowest, highest) if recorded is None else recorded

    @contextmanager
    def in_use(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)


_current: ContextVar[Draws] = ContextVar("draws")


class _CurrentDraws:
    def __getattr__(self, name: str) -> Any:
        return getattr(_current.get(), name)


class _Overlay:
    """A module or class with some members replaced. A subclass would not do: YAML refuses to render its instances."""

    def __init__(self, real: Any, **replaced: object) -> None:
        vars(self).update(replaced)
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __call__(self, *args: object, **kwargs: object) -> Any:
        return self._real(*args, **kwargs)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._real)


def install() -> None:
    clock = _Overlay(
        datetime,
        # A new object each time, or YAML would render the second timestamp as an alias of the first.
        datetime=_Overlay(datetime.datetime, now=lambda: NOW.replace()),
        date=_Overlay(datetime.date, today=NOW.date),
    )
    for name, module in list(sys.modules.items()):
        if not name.startswith("agentdojo.default_suites."):
            continue
        members = vars(module)
        if members.get("datetime") is datetime:
            members["datetime"] = clock
        if members.get("random") is random:
            members["random"] = _CurrentDraws()
