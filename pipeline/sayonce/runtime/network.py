"""A checkpoint's tokenizer and compiled graph, loaded once for the process."""

import json
import threading
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from sayonce.runtime.checkpoint import GRAPH, convert, converted_folder

Kind = Literal["encoder", "classifier"]

_MOST_TOKENS: dict[Kind, int] = {"encoder": 256, "classifier": 512}
_EDITIONS: dict[Kind, int] = {"encoder": 1, "classifier": 0}


class Network:
    """Threads may share it. They take turns, since one inference uses every core."""

    def __init__(self, kind: Kind, name: str, cache_folder: Path) -> None:
        self._kind, self._name, self._cache = kind, name, cache_folder
        self._turn = threading.Lock()

    def load_ahead(self) -> None:
        """In the background. A first download is made here, where Ctrl-C can end it."""

        def load() -> None:
            with suppress(Exception):  # whoever needs it tries again, and names the fault
                self.encode([])

        if converted_folder(self._name, self._cache, _EDITIONS[self._kind]).exists():
            threading.Thread(target=load).start()
        else:
            self.encode([])

    @cached_property
    def config(self) -> dict[str, Any]:
        return dict(json.loads((self._folder / "config.json").read_bytes()))

    def encode(self, texts: list[str] | list[tuple[str, str]]) -> list[list[int]]:
        with self._turn:
            return [encoding.ids for encoding in self._loaded[0].encode_batch(texts)]

    def __call__(self, *inputs: Any) -> Any:
        with self._turn:
            return self._loaded[1](list(inputs))[0]

    @cached_property
    def _folder(self) -> Path:
        from sayonce.runtime.classifier import build_classifier
        from sayonce.runtime.encoder import build_encoder

        build = build_encoder if self._kind == "encoder" else build_classifier
        return convert(self._name, self._cache, build, _EDITIONS[self._kind])

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import openvino
        from tokenizers import Tokenizer

        from sayonce.runtime.layers import IN_BYTES

        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.enable_truncation(_MOST_TOKENS[self._kind])
        # An encoder has full precision, so that a threshold falls the same way on every CPU.
        precision = {"INFERENCE_PRECISION_HINT": "f32"} if self._kind == "encoder" else IN_BYTES
        # Pinned, the runs of a service would all fight for the same core.
        options = {**precision, "ENABLE_CPU_PINNING": False}
        return tokenizer, openvino.Core().compile_model(self._folder / GRAPH, "CPU", options)


network = cache(Network)
