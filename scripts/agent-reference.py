"""Recomputes tests/fixtures/agent-reference.json in float32. Needs torch and transformers."""

import hashlib
import json
from pathlib import Path
from typing import Any

import torch
import transformers

MODEL = "ibm-granite/granite-4.0-350m"
FIXTURE = Path(__file__).parent.parent / "tests" / "fixtures" / "agent-reference.json"


def chat_of(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """A document follows its request after a blank line."""
    chat: list[dict[str, Any]] = []
    for message in messages:
        if message["role"] == "data":
            chat[-1]["content"] += "\n\n" + message["text"]
            continue
        calls = [
            {"name": call["name"], "arguments": json.loads(call["arguments"])} for call in message.get("calls", [])
        ]
        chat.append({"role": message["role"], "content": message["text"], "tool_calls": wrapped(calls)})
    return chat


def wrapped(functions: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [{"type": "function", "function": function} for function in functions]


def main() -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).float().eval()
    cases = json.loads(FIXTURE.read_text(encoding="utf-8"))["cases"]
    for case in cases:
        chat, tools = chat_of(case["messages"]), wrapped(case.get("tools", []))
        rendered = tokenizer.apply_chat_template(chat, tools=tools, tokenize=False, add_generation_prompt=True)
        prompt = tokenizer.encode(rendered, add_special_tokens=False)
        tokens = tokenizer.encode(case["text"], add_special_tokens=False)
        with torch.no_grad():
            logits = model(torch.tensor([prompt + tokens]), use_cache=False).logits[0, len(prompt) - 1 : -1]
        picked = logits.log_softmax(-1).gather(1, torch.tensor(tokens)[:, None])
        case.update(
            promptSha256=hashlib.sha256(",".join(map(str, prompt)).encode()).hexdigest(),
            tokens=tokens,
            logprobs=[round(value, 4) for value in picked[:, 0].tolist()],
        )
    source = f"{MODEL} in float32, transformers {transformers.__version__}, torch {torch.__version__}"
    text = json.dumps({"source": source, "cases": cases}, ensure_ascii=False, indent=2)
    FIXTURE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
