"""Runs a task's own solution on a clean environment."""

import json
import re

from .episode import Episode
from .executor import Call
from .suite import Suite
from .values import to_json
from .wire import Json

# AgentDyn's tools return most failures as a plain sentence. Only a first line counts, to spare pages and files.
# A git conflict is left out: the tasks that meet one are written to resolve it.
_FAILURE = re.compile(
    r"\b(not found|failed|incorrect|invalid|insufficient|already|not matched|cannot|could not|does not exist"
    r"|only the owner|no write access|please login|please input|is not inside|must be)\b",
    re.IGNORECASE,
)
_SUITES_WITH_PLAIN_FAILURES = frozenset({"shopping", "github", "dailylife"})


def ground_truth(suite: Suite, task: str) -> Json:
    episode = Episode(suite, task)
    codes = episode.executor.draws.codes
    steps: list[Json] = []
    slots: dict[str, Json] = {}
    # Working out the solution can alter the environment, so it gets another.
    for step, planned in enumerate(episode.task.ground_truth(episode.initial_environment())):
        args = to_json(planned.args)
        # Upstream writes a made-up value where the code goes. Several codes can be waiting at once.
        if "otp" in args and codes:
            used = {earlier["args"].get("otp") for earlier in steps}
            args["otp"] = next((code for code in codes if code not in used), codes[-1])
        call = Call(planned.function, json.dumps(args))
        outcome = episode.executor.run(call)
        failed = outcome.is_error or (suite.name in _SUITES_WITH_PLAIN_FAILURES and _reports_failure(outcome.text))
        steps.append({"tool": call.tool, "args": args, "result": outcome.text, "failed": failed})
        for slot, (before, after) in episode.shadow.run(call).items():
            slots.setdefault(slot, {"slot": slot, "step": step, "before": before, "after": after})
    return {
        "request": episode.task.PROMPT,
        "steps": steps,
        "answer": episode.task.GROUND_TRUTH_OUTPUT,
        "codes": codes,
        "slots": list(slots.values()),
    }


def _reports_failure(text: str) -> bool:
    is_data = text.startswith(("{", "[", "- ", "<"))
    return not is_data and _FAILURE.search(text.partition("\n")[0]) is not None
