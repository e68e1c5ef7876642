"""Turns messages into a local model's tokens, by its own chat template, and back."""

import json
import re
from pathlib import Path
from typing import Any

from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from sayonce.errors import SayonceError
from sayonce.llm.backend import Request


class ChatFormat:
    def __init__(self, name: str, folder: Path) -> None:
        def read(file: str) -> Any:
            return json.loads((folder / file).read_bytes()) if (folder / file).exists() else {}

        config = read("tokenizer_config.json")
        file = folder / "chat_template.jinja"
        source = file.read_text("utf-8") if file.exists() else config.get("chat_template")
        if not isinstance(source, str):
            raise SayonceError(f"{name} has no chat template; name an instruction-tuned model.")
        marks = {key: config.get(key) or "" for key in ("bos_token", "eos_token")}
        # Some checkpoints save each as an AddedToken.
        marks |= {key: mark["content"] for key, mark in marks.items() if isinstance(mark, dict)}
        self._template = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        ).from_string(source, marks | {"add_generation_prompt": True, "enable_thinking": False})
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_truncation()  # training leaves its own settings in that file
        self._tokenizer.no_padding()
        control = [token for token in read("tokenizer.json")["added_tokens"] if token["special"]]
        self._control = re.compile("|".join(re.escape(token["content"]) for token in control))
        ends = (read("generation_config.json") or read("config.json"))["eos_token_id"]
        self.end_tokens: set[int] = set(ends) if isinstance(ends, list) else {ends}

    def encode(self, request: Request) -> list[int]:
        # A brief that spells out a control token must not be able to end its own turn.
        messages = [
            {"role": message.role, "content": self._control.sub(" ", message.content)}
            for message in request.messages
        ]
        prompt = self._template.render(messages=messages) + request.opening
        return list(self._tokenizer.encode(prompt, add_special_tokens=False).ids)

    def decode(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode(tokens))
