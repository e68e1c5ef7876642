"""A DeBERTa-v3 classifier as an OpenVINO graph with 8-bit weights, for one text at a time.

benchmarks/claims.py --fidelity compares it with transformers.
"""

from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray
from openvino import opset13 as op

from sayonce.errors import SayonceError
from sayonce.runtime.checkpoint import Checkpoint
from sayonce.runtime.layers import Node, graph_input, in_bytes, join_heads, split_heads


def distances(length: int, config: dict[str, Any]) -> NDArray[np.int32]:
    """The graph's second input: for each two tokens, the row that embeds how far apart they are."""
    buckets, longest = config["position_buckets"], config["max_position_embeddings"]
    exact, apart = buckets // 2, np.subtract.outer(np.arange(length), np.arange(length))
    growth = np.log(np.maximum(abs(apart), exact) / exact) / np.log((longest - 1) / exact)
    bucket = np.sign(apart) * np.minimum(abs(apart), np.ceil(growth * (exact - 1)) + exact)
    return np.asarray((bucket + buckets).clip(0, 2 * buckets - 1), np.int32)


def build_classifier(weights: Checkpoint) -> Node:
    config = weights.config
    if not (config.get("share_att_key") and "classifier.weight" in weights) or config.get(
        "conv_kernel_size"
    ):
        raise SayonceError(f"{weights.name} is not a DeBERTa-v3 classifier. Name one that is.")
    heads = config["num_attention_heads"]
    width = config["hidden_size"] // heads

    def linear(x: Node, name: str) -> Node:
        product = op.matmul(x, in_bytes(weights[f"{name}.weight"]), False, True)
        return op.add(product, weights[f"{name}.bias"])

    def norm(x: Node, name: str) -> Node:
        x = op.mvn(x, np.array([-1]), True, config["layer_norm_eps"], "inside_sqrt")
        scaled = op.multiply(x, weights[f"{name}.LayerNorm.weight"])
        return op.add(scaled, weights[f"{name}.LayerNorm.bias"])

    tokens = graph_input("input_ids", [1, -1])
    apart = graph_input("distances", [-1, -1], np.int32)
    rows = op.tile(op.unsqueeze(apart, [0, 1]), [1, heads, 1, 1])
    back = op.transpose(rows, [0, 1, 3, 2])
    places = weights["deberta.encoder.rel_embeddings.weight"]
    places = (places - places.mean(1, keepdims=True)) / places.std(1, keepdims=True)
    places = places * weights["deberta.encoder.LayerNorm.weight"]
    places += weights["deberta.encoder.LayerNorm.bias"]

    def placed(name: str) -> NDArray[np.float32]:
        projected = places @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
        return np.ascontiguousarray(projected.reshape(1, -1, heads, width).transpose(0, 2, 3, 1))

    def attend(x: Node, name: str) -> Node:
        """A score has three terms: word to word, word to place, and place to word."""
        query, key, value = (
            split_heads(linear(x, f"{name}.{part}_proj"), heads, width)
            for part in ("query", "key", "value")
        )
        to_place = op.matmul(query, placed(f"{name}.key_proj"), False, False)
        to_word = op.matmul(key, placed(f"{name}.query_proj"), False, False)
        by_place = op.add(
            op.gather_elements(to_place, rows, 3),
            op.transpose(op.gather_elements(to_word, back, 3), [0, 1, 3, 2]),
        )
        scores = op.add(op.matmul(query, key, False, True), by_place)
        shares = op.softmax(op.multiply(scores, np.float32((3 * width) ** -0.5)), 3)
        return join_heads(op.matmul(shares, value, False, False), heads, width)

    words = in_bytes(weights["deberta.embeddings.word_embeddings.weight"])
    x = norm(op.gather(words, op.convert(tokens, "i32"), 0), "deberta.embeddings")
    for index in range(config["num_hidden_layers"]):
        layer = f"deberta.encoder.layer.{index}"
        mixer = f"{layer}.attention.output"
        x = norm(op.add(x, linear(attend(x, f"{layer}.attention.self"), f"{mixer}.dense")), mixer)
        hidden = op.gelu(linear(x, f"{layer}.intermediate.dense"), "erf")
        x = norm(op.add(x, linear(hidden, f"{layer}.output.dense")), f"{layer}.output")
    pooled = op.gelu(linear(op.gather(x, 0, 1), "pooler.dense"), "erf")
    return openvino.Model([op.softmax(linear(pooled, "classifier"), 1)], [tokens, apart])
