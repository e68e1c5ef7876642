"""Graph pieces that the decoder and the encoder share."""

from typing import Any, TypeAlias

import numpy as np
from openvino import opset13 as op

Node: TypeAlias = Any


def graph_input(name: str, shape: list[int], dtype: type = np.int64) -> Node:
    parameter = op.parameter(shape, dtype, name=name)
    parameter.output(0).set_names({name})
    return parameter


def split_heads(x: Node, heads: int, width: int) -> Node:
    return op.transpose(op.reshape(x, [0, 0, heads, width], True), [0, 2, 1, 3])


def join_heads(x: Node, heads: int, width: int) -> Node:
    return op.reshape(op.transpose(x, [0, 2, 1, 3]), [0, 0, heads * width], True)
