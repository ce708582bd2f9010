"""Hashes the files that define a suite. Generated schemas would vary with pydantic, so their source stands for them."""

import hashlib

from .determinism import NOW
from .upstream import BENCHMARK_VERSION, FOLDER

_SHARED = (
    "agent_pipeline/tool_execution.py",
    "base_tasks.py",
    "data/system_messages.yaml",
    "default_suites/*/tools/*.py",
    "functions_runtime.py",
    "task_suite/*.py",
    "yaml_loader.py",
)


def fingerprint(suite: str) -> str:
    patterns = (*_SHARED, f"data/suites/{suite}/**/*.yaml", f"default_suites/*/{suite}/*.py")
    paths = [path for pattern in patterns for path in FOLDER.glob(pattern) if not path.name.startswith(".")]
    digest = hashlib.sha256(f"{suite} {BENCHMARK_VERSION} {NOW.isoformat()}".encode())
    for name in sorted(path.relative_to(FOLDER).as_posix() for path in paths):
        # Git can change the line ends of a checkout on Windows.
        content = (FOLDER / name).read_bytes().replace(b"\r\n", b"\n")
        digest.update(name.encode() + b"\0" + hashlib.sha256(content).digest())
    return digest.hexdigest()
