"""Whether a passage bears a sentence out, by a model that was trained on that question alone."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from sayonce.errors import SayonceError
from sayonce.runtime.network import network

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


class Odds(NamedTuple):
    entailment: float
    contradiction: float


class Entailer:
    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        self.network = network("classifier", name, cache)

    def odds(self, premise: str, sentence: str) -> Odds:
        from sayonce.runtime.classifier import distances

        (tokens,), config = self.network.encode([(premise, sentence)]), self.network.config
        chances = self.network(np.array([tokens]), distances(len(tokens), config))[0].tolist()
        odds = {name.lower(): chances[int(at)] for at, name in config["id2label"].items()}
        if "entailment" not in odds:
            raise SayonceError(f"{self.name} has no label named entailment. Name an NLI model.")
        return Odds(round(odds["entailment"], 3), round(odds.get("contradiction", 0), 3))
