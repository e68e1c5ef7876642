"""Whether a passage bears a sentence out, by a model that was trained on that question alone."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from sayonce.errors import SayonceError
from sayonce.runtime.checkpoint import needed_files
from sayonce.runtime.hub import model_folder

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
        import torch

        tokenizer, network = _load(self.name, self.cache)
        pair = tokenizer(
            premise, sentence, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        )
        with torch.inference_mode():
            chances = network(**pair).logits[0].softmax(0).tolist()
        odds = {network.config.id2label[at].lower(): chance for at, chance in enumerate(chances)}
        return Odds(round(odds["entailment"], 3), round(odds.get("contradiction", 0), 3))


@cache
def _load(name: str, cache_folder: Path) -> tuple[Any, Any]:
    import transformers

    folder = model_folder(name, cache_folder, needed_files)
    transformers.logging.disable_progress_bar()
    advice = "Set entailment_model under [research] to an NLI model with safetensors weights."
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            folder, dtype="float32", use_safetensors=True
        )
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise SayonceError(f"{name} could not be loaded ({cause}). {advice}") from error
    if "entailment" not in map(str.lower, network.config.id2label.values()):
        raise SayonceError(f"{name} has no label named entailment. {advice}")
    return tokenizer, network
