"""Write a fine-tuned BERT-style model as the int8 ONNX graph that ``Encoder`` runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto, helper, numpy_helper

from evenhand.files.atomic import atomic

# Seven bits: on processors without VNNI, full-range int8 weights overflow the 16-bit sums.
WEIGHT_LEVELS = 63
FUSED = "com.microsoft"
IN_RANGE = 0.99
"""The share of texts in which no input of a layer is clipped."""

Ranges = Mapping[Any, tuple[float, float]]


class _Graph:
    """An ONNX graph under construction. Arrays given as inputs become its weights."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges
        self.nodes: list[Any] = []
        self.weights: list[Any] = []

    def add(self, op: str, *inputs: str | np.ndarray, outputs: int = 1, **attributes: Any) -> Any:
        names = [f"{op}_{len(self.nodes)}_{number}" for number in range(outputs)]
        self.nodes.append(helper.make_node(op, map(self._name, inputs), names, **attributes))
        return names[0] if outputs == 1 else names

    def _name(self, value: str | np.ndarray) -> str:
        if isinstance(value, str):
            return value
        self.weights.append(numpy_helper.from_array(value, f"weight_{len(self.weights)}"))
        return str(self.weights[-1].name)

    def linear(self, x: str, *layers: Any) -> str:
        """Torch linear layers side by side, with one int8 scale for each output."""
        rows, scales = _quantise(np.concatenate([_array(layer.weight) for layer in layers]))
        bias = np.concatenate([_array(layer.bias) for layer in layers])
        low, high = self.ranges[layers[0]]
        step = np.array((high - low) / 255, dtype=np.float32)
        zero = np.array(round(-low / step), dtype=np.uint8)
        levels = self.add("QuantizeLinear", x, step, zero)
        inputs = levels, rows.T.copy(), step, scales, zero, "", bias
        return str(self.add("MatMulIntegerToFloat", *inputs, domain=FUSED))

    def add_and_norm(self, x: str, skip: str, norm: Any) -> str:
        weight, bias = _array(norm.weight), _array(norm.bias)
        # The fused SkipLayerNormalization is not vectorised, and would take a quarter of the time.
        summed = self.add("Add", x, skip)
        return str(self.add("LayerNormalization", summed, weight, bias, epsilon=1e-12))


def _array(tensor: Any) -> np.ndarray:
    return np.asarray(tensor.detach().float().cpu().numpy())


def _quantise(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / WEIGHT_LEVELS
    return np.round(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


@torch.no_grad()
def _ranges(bert: Any, samples: Sequence[Sequence[int]]) -> Ranges:
    """The least and the greatest input that each linear layer is built to take."""
    seen: dict[Any, list[list[float]]] = {}

    def note(layer: Any, inputs: Any) -> None:
        seen.setdefault(layer, []).append([min(inputs[0].min().item(), 0), inputs[0].max().item()])

    linear = (each for each in bert.modules() if isinstance(each, torch.nn.Linear))
    hooks = [each.register_forward_pre_hook(note) for each in linear]
    for ids in samples:
        bert.eval()(torch.tensor([ids], device=bert.device))
    for hook in hooks:
        hook.remove()
    ends = {
        layer: np.quantile(each, [1 - IN_RANGE, IN_RANGE], axis=0) for layer, each in seen.items()
    }
    return {layer: (float(each[0, 0]), float(each[1, 1])) for layer, each in ends.items()}


def export(bert: Any, tokenizer_json: str, samples: Sequence[Sequence[int]], path: Path) -> None:
    """Write ``bert`` (a ``transformers.BertModel``) and its tokenizer as one file.

    The int8 scales are fixed here, from the tokens of some typical texts. Scales that were found
    as the graph ran would let one text of a batch move another's vectors.
    """
    graph, config, tables = _Graph(_ranges(bert, samples)), bert.config, bert.embeddings
    words, scales = _quantise(_array(tables.word_embeddings.weight))
    x = graph.add("Cast", graph.add("Gather", words, "ids"), to=TensorProto.FLOAT)
    x = graph.add("Mul", x, graph.add("Gather", scales[:, None], "ids"))
    places = _array(tables.position_embeddings.weight + tables.token_type_embeddings.weight[0])
    length = graph.add("Shape", "ids", start=1)
    places_used = graph.add("Slice", places[None, :256], np.array([0]), length, np.array([1]))
    x = graph.add_and_norm(x, places_used, tables.LayerNorm)
    for layer in bert.encoder.layer:
        heads = layer.attention.self
        packed = graph.linear(x, heads.query, heads.key, heads.value)
        parts = graph.add("Split", packed, outputs=3, axis=2)
        seen = graph.add(
            "MultiHeadAttention", *parts, num_heads=heads.num_attention_heads, domain=FUSED
        )
        mixed = layer.attention.output
        x = graph.add_and_norm(graph.linear(seen, mixed.dense), x, mixed.LayerNorm)
        wide = graph.add("Gelu", graph.linear(x, layer.intermediate.dense), domain=FUSED)
        x = graph.add_and_norm(graph.linear(wide, layer.output.dense), x, layer.output.LayerNorm)
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "encoder",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["texts", "tokens"])],
            [
                helper.make_tensor_value_info(
                    x, TensorProto.FLOAT, ["texts", "tokens", config.hidden_size]
                )
            ],
            graph.weights,
        ),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=8,
    )
    helper.set_model_props(model, {"tokenizer": tokenizer_json})
    with atomic(path) as file:
        file.write(model.SerializeToString())
