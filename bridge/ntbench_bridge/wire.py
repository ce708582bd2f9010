"""JSON-RPC 2.0, one message a line."""

import json
import os
import sys
import threading
from collections.abc import Callable, Mapping
from queue import SimpleQueue
from typing import Any

Json = dict[str, Any]
Methods = Mapping[str, Callable[..., object]]

INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class UnknownNameError(Exception):
    """A request named a task, slot or goal that the suite lacks."""


class Wire:
    def __init__(self) -> None:
        # Some checks print what the agent wrote, so replies get a handle of their own.
        self._replies = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        self._requests: SimpleQueue[bytes] = SimpleQueue()

    def serve(self, methods: Methods) -> None:
        # Started after the imports: on Windows, a pending read of a pipe can block the loading of a DLL.
        threading.Thread(target=self._read, daemon=True).start()
        while True:
            request = json.loads(self._requests.get())
            self._replies.write(_answer(request, methods).encode("ascii") + b"\n")
            self._replies.flush()

    def _read(self) -> None:
        """Has its own thread so that the process ends with its parent, even while a tool is stuck."""
        with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as lines:
            for line in lines:
                self._requests.put(line)
        os._exit(0)


def _answer(request: Json, methods: Methods) -> str:
    reply = {"jsonrpc": "2.0", "id": request["id"]}
    try:
        return json.dumps({**reply, "result": methods[request["method"]](**request["params"])}, allow_nan=False)
    except UnknownNameError as error:
        return json.dumps({**reply, "error": {"code": INVALID_PARAMS, "message": str(error)}})
    except Exception as error:
        return json.dumps({**reply, "error": {"code": INTERNAL_ERROR, "message": describe(error)}})


def describe(error: Exception) -> str:
    """In the form that upstream gives a tool's error."""
    return f"{type(error).__name__}: {error}"
