"""A BERT sentence-transformer as an OpenVINO graph.

Texts are packed end to end into one row, so that a few of unlike lengths make one product and
pay for no padding. `members` has a row for each text, with a 1 at each of its tokens.
"""

import numpy as np
import openvino
from openvino import opset13 as op

from sayonce.runtime.checkpoint import Checkpoint
from sayonce.runtime.layers import Node, graph_input, join_heads, split_heads


def build_encoder(weights: Checkpoint) -> Node:
    heads = weights.config["num_attention_heads"]
    width = weights.config["hidden_size"] // heads

    def linear(x: Node, name: str) -> Node:
        return op.add(op.matmul(x, weights[f"{name}.weight"], False, True), weights[f"{name}.bias"])

    def norm(x: Node, name: str) -> Node:
        x = op.mvn(x, np.array([-1]), True, weights.config["layer_norm_eps"], "inside_sqrt")
        scaled = op.multiply(x, weights[f"{name}.LayerNorm.weight"])
        return op.add(scaled, weights[f"{name}.LayerNorm.bias"])

    tokens = graph_input("input_ids", [1, -1])
    positions = graph_input("position_ids", [1, -1])
    members = graph_input("members", [-1, -1], np.float32)
    is_other_text = op.subtract(np.float32(1), op.matmul(members, members, True, False))
    mask = op.unsqueeze(op.multiply(is_other_text, np.float32(-1e9)), [0, 1])
    x = op.add(
        op.gather(weights["embeddings.word_embeddings.weight"], tokens, 0),
        op.gather(weights["embeddings.position_embeddings.weight"], positions, 0),
    )
    x = norm(op.add(x, weights["embeddings.token_type_embeddings.weight"][0]), "embeddings")
    for index in range(weights.config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        query, key, value = (
            split_heads(linear(x, f"{layer}.attention.self.{part}"), heads, width)
            for part in ("query", "key", "value")
        )
        by_head = op.scaled_dot_product_attention(query, key, value, mask)
        attended = join_heads(by_head, heads, width)
        mixer = f"{layer}.attention.output"
        x = norm(op.add(x, linear(attended, f"{mixer}.dense")), mixer)
        hidden = op.gelu(linear(x, f"{layer}.intermediate.dense"), "erf")
        x = norm(op.add(x, linear(hidden, f"{layer}.output.dense")), f"{layer}.output")
    sums = op.matmul(members, op.squeeze(x, [0]), False, False)
    return openvino.Model([sums], [tokens, positions, members])
