"""Write a fine-tuned BERT-style model as the int8 ONNX graph that ``Encoder`` runs."""

from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from evenhand.files.atomic import atomic

# Seven bits: on processors without VNNI, full-range int8 weights overflow the 16-bit sums.
WEIGHT_LEVELS = 63
FUSED = "com.microsoft"


class _Graph:
    """An ONNX graph under construction. Arrays given as inputs become its weights."""

    def __init__(self) -> None:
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
        return str(
            self.add("DynamicQuantizeMatMul", x, rows.T.copy(), scales, "", bias, domain=FUSED)
        )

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


def export(bert: Any, tokenizer_json: str, path: Path) -> None:
    """Write ``bert`` (a ``transformers.BertModel``) and its tokenizer as one file."""
    graph, config, tables = _Graph(), bert.config, bert.embeddings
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
            "MultiHeadAttention", *parts, num_heads=config.num_attention_heads, domain=FUSED
        )
        mixed = layer.attention.output
        x = graph.add_and_norm(graph.linear(seen, mixed.dense), x, mixed.LayerNorm)
        wide = graph.add("Gelu", graph.linear(x, layer.intermediate.dense), domain=FUSED)
        x = graph.add_and_norm(graph.linear(wide, layer.output.dense), x, layer.output.LayerNorm)
    model = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "encoder",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, [1, "tokens"])],
            [
                helper.make_tensor_value_info(
                    x, TensorProto.FLOAT, [1, "tokens", config.hidden_size]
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
