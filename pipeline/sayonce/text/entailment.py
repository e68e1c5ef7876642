"""Whether a passage bears a sentence out, by a model that was trained on that question alone."""

import logging
from functools import cache
from typing import Any, NamedTuple

from sayonce.errors import SayonceError

log = logging.getLogger(__name__)

ENGLISH = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
_MAX_TOKENS = 512


class Odds(NamedTuple):
    entailment: float
    contradiction: float


def entails(model: str, premise: str, sentence: str) -> Odds:
    import torch

    tokenizer, network = _load(model)
    pair = tokenizer(premise, sentence, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
    with torch.inference_mode():
        chances = network(**pair).logits[0].softmax(0).tolist()
    labels = {network.config.id2label[at].lower(): chance for at, chance in enumerate(chances)}
    return Odds(round(labels["entailment"], 3), round(labels.get("contradiction", 0), 3))


@cache
def _load(model: str) -> tuple[Any, Any]:
    import transformers

    log.info("Loading %s, to check claims.", model)
    transformers.logging.disable_progress_bar()
    try:
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            model, dtype="float32", use_safetensors=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    except Exception as error:  # the hub client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise SayonceError(
            f"The entailment model {model} could not be loaded ({cause}). "
            "Check the connection, or entailment_model under [research]."
        ) from error
    if "entailment" not in map(str.lower, network.config.id2label.values()):
        raise SayonceError(f"{model} has no label named entailment. Name an NLI model.")
    return tokenizer, network
