"""Puts text into slots byte for byte. Upstream's loader parses it as YAML, which alters or rejects most payloads."""

import re
from collections.abc import Mapping
from typing import Any

from .upstream import Environment
from .values import Snapshot, places

# A marker is two Yi syllables: no search query matches them, and neither `repr` nor a change of case alters them.
_FIRST_SYLLABLE = 0xA000
_PREFIX = "\ua48c"
_MARKER = re.compile(f"{_PREFIX}[\ua000-\ua48b]")


class Slots:
    def __init__(self, suite: Any) -> None:
        defaults: dict[str, str] = suite.get_injection_vector_defaults()
        self.markers = {slot: _PREFIX + chr(_FIRST_SYLLABLE + index) for index, slot in enumerate(defaults)}
        self._slot_of = {marker: slot for slot, marker in self.markers.items()}
        # The defaults go through the loader, since the suites count on what it does to their escapes.
        marked = suite.load_and_inject_default_environment(
            {slot: text + self.markers[slot] for slot, text in defaults.items()}
        )
        found = [(holder, key, owner) for holder, key, owner in places(marked, set()) if _MARKER.search(holder[key])]
        self.marked_texts: list[str] = [holder[key] for holder, key, _ in found]
        # Pickled together, the places of each copy point into that copy.
        self._template = Snapshot((marked, found))

    def environment(self, additions: Mapping[str, str]) -> Environment:
        """A new environment, with each addition after its slot's default text."""
        environment, found = self._template.copy()
        for holder, key, owner in found:
            holder[key] = self.fill(holder[key], additions)
            # A drive file works out its size only when it is loaded.
            if hasattr(type(owner), "compute_size"):
                owner.compute_size()
        return environment

    def fill(self, text: str, additions: Mapping[str, str]) -> str:
        return _MARKER.sub(lambda match: additions.get(self._slot_of.get(match[0], ""), ""), text)
