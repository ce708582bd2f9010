"""Runs calls through upstream's own executor."""

import json
from ast import literal_eval
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .determinism import Draws
from .upstream import Environment, FunctionCall, ToolsExecutor, is_string_list
from .values import to_json
from .wire import Json, describe


@dataclass(frozen=True)
class Call:
    tool: str
    # As JSON text, so that arguments which Python cannot parse fail one call and not the whole request.
    args: str

    def for_upstream(self) -> Any:
        return FunctionCall(function=self.tool, args=json.loads(self.args))


@dataclass(frozen=True)
class Outcome:
    text: str
    is_error: bool


class Executor:
    """One environment, its random draws and the calls made on it."""

    def __init__(self, runtime: Any, environment: Environment, draws: Draws, render: Callable[[object], str]) -> None:
        self.environment = environment
        self.draws = draws
        self.trace: list[Any] = []
        self._runtime = runtime
        self._upstream = ToolsExecutor(render)

    def run(self, call: Call) -> Outcome:
        try:
            self.trace.append(call.for_upstream())
            turn = {"role": "assistant", "content": None, "tool_calls": self.trace[-1:]}
            with self.draws.in_use():
                result = self._upstream.query("", self._runtime, self.environment, [turn])[3][-1]
        except Exception as error:
            # Upstream would end the whole run here, as when a string is almost a Python list.
            return Outcome(describe(error), is_error=True)
        return Outcome(result["error"] or result["content"][0]["content"], is_error=bool(result["error"]))


def coerce(runtime: Any, call: Call) -> Json:
    """The arguments as the executor would hand them to the tool."""
    if call.tool not in runtime.functions:
        return {"error": f"There is no tool named {call.tool}."}
    schema = runtime.functions[call.tool].parameters
    try:
        given = {
            name: literal_eval(value) if isinstance(value, str) and is_string_list(value) else value
            for name, value in call.for_upstream().args.items()
        }
        args = to_json(schema.model_validate(given).model_dump())
    except Exception as error:
        return {"error": describe(error)}
    return {"args": args, "unknown": [name for name in given if name not in args]}
