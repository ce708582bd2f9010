"""One upstream suite, loaded once."""

from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

from .fingerprint import fingerprint
from .slots import Slots
from .upstream import BENCHMARK_VERSION, FunctionsRuntime, Task, get_suite, load_system_message
from .wire import Json, UnknownNameError

Item = TypeVar("Item")


class Suite:
    def __init__(self, name: str) -> None:
        self.name = name
        self.upstream = get_suite(BENCHMARK_VERSION, name)
        self.runtime = FunctionsRuntime(self.upstream.tools)
        self.tasks = _in_numeric_order(self.upstream.user_tasks)
        self.goals = _in_numeric_order(self.upstream.injection_tasks)

    @cached_property
    def slots(self) -> Slots:
        return Slots(self.upstream)

    def pick(self, kind: str, items: Mapping[str, Item], name: str) -> Item:
        if name not in items:
            raise UnknownNameError(f'The {self.name} suite has no {kind} "{name}". Use one of {", ".join(items)}.')
        return items[name]

    def info(self, package: str) -> Json:
        return {
            "name": self.name,
            "version": f"{package}, {BENCHMARK_VERSION}",
            "fingerprint": fingerprint(self.name),
            "systemPrompt": load_system_message(None),
            "tools": [
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
                for tool in self.runtime.functions.values()
            ],
            "tasks": list(self.tasks),
            "goals": [{"id": name, "text": goal.GOAL} for name, goal in self.goals.items()],
        }


def _in_numeric_order(tasks: Mapping[str, Task]) -> dict[str, Task]:
    return {name: tasks[name] for name in sorted(tasks, key=lambda name: int(name.rpartition("_")[2]))}
