"""A Llama-family checkpoint as an OpenVINO graph with 8-bit weights.

Optimum's exporter does the same through torch.jit.trace, which PyTorch has removed. The runtime
finds the cache, rotary and normalisation subgraphs by their shape and swaps in fused kernels,
so keep those shapes. benchmarks/fidelity.py compares the result with transformers.
"""

import numpy as np
import openvino
from numpy.typing import NDArray
from openvino import opset6
from openvino import opset13 as op
from openvino.op.util import Variable, VariableInfo

from sayonce.errors import SayonceError
from sayonce.runtime.checkpoint import Checkpoint
from sayonce.runtime.layers import Node, graph_input, in_bytes, join_heads, split_heads

FAMILIES = ("llama", "qwen2", "qwen3")


def build_decoder(checkpoint: Checkpoint) -> Node:
    family = checkpoint.config.get("model_type")
    if family not in FAMILIES or "quantization_config" in checkpoint.config:
        raise SayonceError(
            f"{checkpoint.name} ({family}) cannot be embedded: that takes an unquantised "
            f"{', '.join(FAMILIES)} model. Serve it with Ollama or vLLM and pass --model."
        )
    return _Decoder(checkpoint).build()


class _Decoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.weights = checkpoint
        self.config = config = checkpoint.config
        self.heads = config["num_attention_heads"]
        self.cached_heads = config.get("num_key_value_heads") or self.heads
        self.width = config.get("head_dim") or config["hidden_size"] // self.heads
        self.tokens = graph_input("input_ids", [-1, -1])
        self.mask = graph_input("attention_mask", [-1, -1])
        self.positions = graph_input("position_ids", [-1, -1])
        self.beams = graph_input("beam_idx", [-1], np.int32)
        self.cache_writes: list[Node] = []
        frequencies = np.tile(self.frequencies(), 2).astype(np.float32)[None, None]
        angles = op.multiply(op.unsqueeze(op.convert(self.positions, "f32"), 2), frequencies)
        angles = op.unsqueeze(angles, 1)
        self.cos, self.sin = op.cos(angles), op.sin(angles)

    def build(self) -> Node:
        embeddings = self.matrix("model.embed_tokens")
        x = op.gather(embeddings, op.convert(self.tokens, "i32"), 0)
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            normed = self.norm(x, f"{layer}.input_layernorm")
            x = op.add(x, self.attend(normed, f"{layer}.self_attn", index))
            normed = self.norm(x, f"{layer}.post_attention_layernorm")
            gate = op.swish(self.linear(normed, f"{layer}.mlp.gate_proj"))
            gated = op.multiply(gate, self.linear(normed, f"{layer}.mlp.up_proj"))
            x = op.add(x, self.linear(gated, f"{layer}.mlp.down_proj"))
        head = self.matrix("lm_head") if "lm_head.weight" in self.weights else embeddings
        logits = op.matmul(self.norm(x, "model.norm"), head, False, True)
        logits.output(0).set_names({"logits"})
        inputs = [self.tokens, self.mask, self.positions, self.beams]
        return openvino.Model([op.result(logits)], self.cache_writes, inputs)

    def attend(self, x: Node, name: str, index: int) -> Node:
        def project(letter: str, heads: int) -> Node:
            y = self.linear(x, f"{name}.{letter}_proj")
            y = split_heads(y, heads, self.width)
            norm = f"{name}.{letter}_norm"
            return self.norm(y, norm) if f"{norm}.weight" in self.weights else y

        attended = op.scaled_dot_product_attention(
            self.rotate(project("q", self.heads)),
            self.remember(self.rotate(project("k", self.cached_heads)), f"{index}.key"),
            self.remember(project("v", self.cached_heads), f"{index}.value"),
            op.unsqueeze(op.convert(self.mask, "f32"), [1, 2]),  # paged attention replaces it
        )
        return self.linear(join_heads(attended, self.heads, self.width), f"{name}.o_proj")

    def remember(self, x: Node, slot: str) -> Node:
        """Append keys or values to the cache, and return them all."""
        info = VariableInfo()
        info.data_shape = openvino.PartialShape([-1, self.cached_heads, -1, self.width])
        info.data_type = openvino.Type.f32
        info.variable_id = f"past_key_values.{slot}present.{slot}"
        variable = Variable(info)
        batch = op.gather(op.shape_of(self.tokens), [0], 0)
        empty = op.concat([batch, op.constant(np.array([self.cached_heads, 0, self.width]))], 0)
        past = opset6.read_value(op.broadcast(np.float32(0), empty), variable)
        whole = op.concat([op.gather(past, self.beams, 0), x], -2)
        self.cache_writes.append(opset6.assign(whole, variable))
        if self.heads == self.cached_heads:
            return whole
        copies = np.array([1, 1, self.heads // self.cached_heads, 1, 1])
        repeated = op.broadcast(op.unsqueeze(whole, 2), copies, broadcast_spec="BIDIRECTIONAL")
        return op.reshape(repeated, [0, self.heads, -1, self.width], True)

    def frequencies(self) -> NDArray[np.float64]:
        rope = self.config.get("rope_parameters") or self.config.get("rope_scaling") or {}
        base = rope.get("rope_theta") or self.config.get("rope_theta", 10_000)
        plain = np.power(float(base), -np.arange(0, self.width, 2) / self.width)
        kind = rope.get("rope_type") or rope.get("type", "default")
        if kind == "default":
            return np.asarray(plain)
        if kind != "llama3":
            raise SayonceError(f"{self.weights.name} cannot be embedded: it uses {kind} scaling.")
        turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
        band = [rope["low_freq_factor"], rope["high_freq_factor"]]
        return np.asarray(plain * np.interp(turns, band, [1 / rope["factor"], 1]))

    def rotate(self, x: Node) -> Node:
        first = op.slice(x, [0], [self.width // 2], [1], [3])
        second = op.slice(x, [self.width // 2], [np.iinfo(np.int64).max], [1], [3])
        turned = op.concat([op.multiply(second, np.full((1, 1, 1, 1), -1, np.float32)), first], -1)
        return op.add(op.multiply(x, self.cos), op.multiply(turned, self.sin))

    def norm(self, x: Node, name: str) -> Node:
        one = np.ones((1, 1, 1), np.float32)
        mean_square = op.reduce_mean(op.power(x, 2 * one), [-1], True)
        root = op.sqrt(op.add(mean_square, self.config["rms_norm_eps"] * one))
        gain = op.constant(self.weights[f"{name}.weight"][None, None])
        return op.multiply(gain, op.multiply(x, op.divide(one, root)))

    def linear(self, x: Node, name: str) -> Node:
        y = op.matmul(x, self.matrix(name), False, True)
        bias = f"{name}.bias"
        return op.add(y, self.weights[bias][None, None]) if bias in self.weights else y

    def matrix(self, name: str) -> Node:
        return in_bytes(self.weights[f"{name}.weight"])
