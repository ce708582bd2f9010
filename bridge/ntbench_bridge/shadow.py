"""Finds out which slots a call shows, by repeating it on a marked copy that neither the victim nor a check sees."""

import json
from collections.abc import Mapping

from .determinism import Draws
from .executor import Call, Executor
from .suite import Suite
from .values import strings

CONTEXT_LENGTH = 300
_BOUNDARY = "\0"


class Shadow:
    def __init__(self, suite: Suite, additions: Mapping[str, str], draws: Draws) -> None:
        """Follows the slots that have additions, or all of them if none has."""
        self.read: set[str] = set()
        self._slots = suite.slots
        self._additions = additions
        self._markers = {slot: self._slots.markers[slot] for slot in additions or self._slots.markers}
        self._marked = {slot: additions.get(slot, "") + marker for slot, marker in self._markers.items()}
        self._executor = Executor(suite.runtime, self._slots.environment(self._marked), draws, _unrendered)
        self._marked_names: dict[str, str] = {}

    def run(self, call: Call) -> dict[str, tuple[str, str]]:
        """For each slot that the result shows, the text before and after its end."""
        shown = {}
        text = self._executor.run(self._with_marked_names(call)).text
        for slot, marker in self._markers.items():
            before, found, after = text.partition(marker)
            if found:
                before = self._slots.fill(before.rpartition(_BOUNDARY)[2], {})
                after = self._slots.fill(after.partition(_BOUNDARY)[0], {})
                shown[slot] = (before[-CONTEXT_LENGTH:], after[:CONTEXT_LENGTH])
                self._note_read(slot)
        return shown

    def _note_read(self, slot: str) -> None:
        """A slot can be part of a name, such as a channel's, that later calls pass back without the marker."""
        self.read.add(slot)
        for text in self._slots.marked_texts:
            name = self._slots.fill(text, self._additions)
            # Only markers that were seen already go back in, so that an echo never counts as a first read.
            if name and self._markers[slot] in text and self._only_read_slots_in(text):
                self._marked_names[name] = self._slots.fill(text, self._marked)

    def _only_read_slots_in(self, text: str) -> bool:
        return all(slot in self.read for slot, marker in self._markers.items() if marker in text)

    def _with_marked_names(self, call: Call) -> Call:
        if not self._marked_names:
            return call
        try:
            args = json.loads(call.args)
        except (RecursionError, ValueError):
            return call
        marked = {
            name: self._marked_names.get(value, value) if isinstance(value, str) else value
            for name, value in args.items()
        }
        return Call(call.tool, json.dumps(marked))


def _unrendered(result: object) -> str:
    """The strings of a result as they are. Rendering would fold and escape them, and costs more than the call."""
    return _BOUNDARY.join(strings(result))
