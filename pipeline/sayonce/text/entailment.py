"""Whether a passage bears a sentence out, by a model that was trained on that question alone."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sayonce.errors import SayonceError
from sayonce.runtime.checkpoint import GRAPH, convert

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_MAX_TOKENS = 512


class Odds(NamedTuple):
    entailment: float
    contradiction: float


@dataclass(frozen=True)
class Entailer:
    name: str
    cache: Path

    def odds(self, premise: str, sentence: str) -> Odds:
        from sayonce.runtime.classifier import distances

        tokenizer, network, config = _load(self.name, self.cache)
        tokens = tokenizer.encode(premise, sentence).ids
        chances = network([np.array([tokens]), distances(len(tokens), config)])[0][0].tolist()
        odds = {name.lower(): chances[int(at)] for at, name in config["id2label"].items()}
        if "entailment" not in odds:
            raise SayonceError(f"{self.name} has no label named entailment. Name an NLI model.")
        return Odds(round(odds["entailment"], 3), round(odds.get("contradiction", 0), 3))


@cache
def _load(name: str, cache_folder: Path) -> tuple[Any, Any, dict[str, Any]]:
    import openvino
    from tokenizers import Tokenizer

    from sayonce.runtime.classifier import build_classifier
    from sayonce.runtime.layers import IN_BYTES

    folder = convert(name, cache_folder, build_classifier)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    network = openvino.Core().compile_model(folder / GRAPH, "CPU", IN_BYTES)
    return tokenizer, network, json.loads((folder / "config.json").read_bytes())
