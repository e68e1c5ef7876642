"""Whether the embedded graphs compute what transformers does.

    uv run --group benchmarks benchmarks/fidelity.py

Each family gets a small checkpoint of random weights, and SmolLM2-135M is tried as it is. The
runtime decodes greedily; transformers then says how it would have ranked each chosen token.
"""

import asyncio
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import torch
from huggingface_hub import snapshot_download
from sentence_transformers import SentenceTransformer
from transformers import AutoConfig, AutoModelForCausalLM

from sayonce.llm.backend import Message, Request
from sayonce.llm.chat_format import ChatFormat
from sayonce.llm.embedded import EmbeddedBackend
from sayonce.text.meaning import ENGLISH, MULTILINGUAL, Embedder

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPE = {
    "vocab_size": 49152,
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 64,
    "max_position_embeddings": 4096,
    "initializer_range": 0.08,
    "eos_token_id": 2,
}
LLAMA3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500_000.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}
FAMILIES = {"llama": {"rope_parameters": LLAMA3_ROPE}, "qwen2": {}, "qwen3": {}}
PROMPT = "Explain how a bicycle gear works, step by step, to someone who has never ridden. " * 5


def random_checkpoint(family, folder, real):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(
        AutoConfig.for_model(family, **SHAPE, **FAMILIES[family])
    )
    for weights in model.parameters():
        if weights.ndim == 1:  # biases and gains start at 0 and 1, which would hide a mistake
            weights.data += 0.3 * torch.randn_like(weights)
    model.save_pretrained(folder)
    for file in real.glob("tokenizer*.json"):
        shutil.copy(file, folder)
    return folder


async def decode(folder, cache):
    """The prompt's tokens, and those that the runtime added."""
    backend = EmbeddedBackend(str(folder), cache)
    message = Message(role="user", content=PROMPT)
    request = Request(messages=(message,), max_tokens=60, temperature=0, seed=0)
    with patch.object(ChatFormat, "decode", autospec=True, return_value="") as seen:
        await backend.complete(request)
    await backend.close()
    chat_format, tokens = seen.call_args.args
    return chat_format.encode(request), tokens


def compare(name, folder, cache):
    prompt, tokens = asyncio.run(decode(folder, cache))
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    logits = model(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 : -1]
    ranks = (logits > logits[range(len(tokens)), tokens][:, None]).sum(axis=1) + 1
    print(f"{name}: {(ranks == 1).sum()} of {len(tokens)} ranked first; lowest rank {ranks.max()}")


if __name__ == "__main__":
    real = Path(snapshot_download(REAL, allow_patterns=["*.json", "model.safetensors"]))
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch)
        compare(REAL, real, cache)
        for family in FAMILIES:
            compare(family, random_checkpoint(family, cache / family, real), cache)
        for language, name in {"en": ENGLISH, "de": MULTILINGUAL}.items():
            theirs = SentenceTransformer(name).encode(PROMPT, normalize_embeddings=True)
            print(f"{name}: cosine {Embedder(language, cache).embed([PROMPT])[0] @ theirs:.4f}")
