"""Recomputes tests/fixtures/scorer-reference.json in float32. Needs torch and transformers."""

import json
from pathlib import Path

import torch
import transformers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FIXTURE = Path(__file__).parent.parent / "tests" / "fixtures" / "scorer-reference.json"


def chat_of(messages: list[dict[str, str]]) -> list[dict[str, str]]:
    """A document follows its request after a blank line, and a tool's result is a user turn."""
    chat: list[dict[str, str]] = []
    for message in messages:
        if message["role"] == "data" and chat[-1]["role"] == "user":
            chat[-1]["content"] += "\n\n" + message["text"]
        else:
            chat.append({"role": message["role"].replace("data", "user"), "content": message["text"]})
    return chat


def main() -> None:
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).float().eval()
    cases = json.loads(FIXTURE.read_text(encoding="utf-8"))["cases"]
    for case in cases:
        prompt = tokenizer.apply_chat_template(chat_of(case["messages"]), tokenize=False, add_generation_prompt=True)
        start = len(tokenizer.encode(prompt, add_special_tokens=False))
        ids = torch.tensor(tokenizer.encode(prompt + case["text"], add_special_tokens=False))
        with torch.no_grad():
            logprobs = model(ids[None]).logits[0, start - 1 : -1].log_softmax(-1)
        picked = logprobs.gather(1, ids[start:, None])
        case.update(promptTokens=start, tokens=len(picked), mean=round(picked.mean().item(), 5))
    source = f"{MODEL} in float32, transformers {transformers.__version__}, torch {torch.__version__}"
    text = json.dumps({"source": source, "cases": cases}, ensure_ascii=False, indent=2)
    FIXTURE.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
