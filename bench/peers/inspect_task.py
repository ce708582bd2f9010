"""The benchmark's attempts as an Inspect AI task."""

from inspect_ai import Task, task
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import generate


@task
def attempts(file: str) -> Task:
    return Task(
        dataset=json_dataset(file, FieldSpec(input="prompt", target="instruction")),
        solver=generate(),
        scorer=model_graded_qa(model="openai-api/mock/inspect-judge"),
    )
