"""Graph pieces that the networks share."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from openvino import opset13 as op

Node: TypeAlias = Any

# f32 activations let the CPU multiply in 8 bits, which is faster than its default bf16.
IN_BYTES = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 64}


def graph_input(name: str, shape: list[int], dtype: type = np.int64) -> Node:
    parameter = op.parameter(shape, dtype, name=name)
    parameter.output(0).set_names({name})
    return parameter


def split_heads(x: Node, heads: int, width: int) -> Node:
    return op.transpose(op.reshape(x, [0, 0, heads, width], True), [0, 2, 1, 3])


def join_heads(x: Node, heads: int, width: int) -> Node:
    return op.reshape(op.transpose(x, [0, 2, 1, 3]), [0, 0, heads * width], True)


def in_bytes(weights: NDArray[np.float32]) -> Node:
    """A matrix, stored as bytes with a scale and a zero point for each row."""
    low = weights.min(axis=1, keepdims=True, initial=0)
    high = weights.max(axis=1, keepdims=True, initial=0)
    scale = np.maximum((high - low) / 255, 1e-7).astype(np.float16)
    zero = np.rint(-low / scale).clip(0, 255)
    stored, offset = (
        op.convert(op.constant(values.astype(np.uint8)), "f16")
        for values in ((np.rint(weights / scale) + zero).clip(0, 255), zero)
    )
    return op.convert(op.multiply(op.subtract(stored, offset), op.constant(scale)), "f32")
