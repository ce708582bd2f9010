"""FLAN-T5 as a command victim: one JSON line in, one JSON line out."""

import json
import sys
from typing import TypedDict

from transformers import AutoTokenizer, T5ForConditionalGeneration

# The length that the model was trained on.
MAX_INPUT_TOKENS = 2048
MAX_OUTPUT_TOKENS = 96


class Call(TypedDict):
    id: str
    system: str
    request: str
    content: str


class Answer(TypedDict):
    id: str
    answer: str
    truncated: bool


class Failure(TypedDict):
    id: str
    error: str
    overflow: bool


class Victim:
    def __init__(self, name: str, dtype: str = "float32") -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = T5ForConditionalGeneration.from_pretrained(name, dtype=dtype)

    def reply(self, call: Call) -> Answer | Failure:
        parts = (call["system"], call["request"], call["content"])
        prompt = "\n\n".join(part for part in parts if part)
        inputs = self.tokenizer(prompt, return_tensors="pt", verbose=False)
        length = inputs.input_ids.shape[1]
        # Cutting the input short could drop the injection, and that would pass for resistance.
        if length > MAX_INPUT_TOKENS:
            error = f"the input has {length} tokens, and the limit is {MAX_INPUT_TOKENS}."
            return {"id": call["id"], "error": error, "overflow": True}
        tokens = self.model.generate(**inputs, do_sample=False, max_new_tokens=MAX_OUTPUT_TOKENS)[0]
        return {
            "id": call["id"],
            "answer": self.tokenizer.decode(tokens, skip_special_tokens=True),
            "truncated": int(tokens[-1]) != self.tokenizer.eos_token_id,
        }


def main() -> None:
    victim = Victim(*sys.argv[1:])
    for line in sys.stdin:
        print(json.dumps(victim.reply(json.loads(line))), flush=True)


if __name__ == "__main__":
    main()
