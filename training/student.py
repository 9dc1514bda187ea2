"""Cut a fine-tuned encoder down to a quicker student, which is then taught to imitate it."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.encoder import Backbone, Task


def cut_down(
    teacher: Backbone,
    trials: Iterable[tuple[Task, Any]],
    *,
    layers: Sequence[int],
    heads: int,
    neurons: int,
) -> Backbone:
    """Only these layers, each with the attention heads and feed-forward neurons that matter most.

    A part matters as much as the loss on the trial batches would move without it, to first order
    (Michel, Levy and Neubig, 2019).
    """
    student = copy.deepcopy(teacher).eval()
    kept = student.bert.encoder.layer = nn.ModuleList(student.bert.encoder.layer[n] for n in layers)
    exits = [
        dense for layer in kept for dense in (layer.attention.output.dense, layer.output.dense)
    ]
    sizes = [size for layer in kept for size in (layer.attention.self.attention_head_size, 1)]
    worth: list[Any] = [0] * len(exits)
    for task, batch in trials:
        task.loss(student, batch).backward()
        for at, (dense, size) in enumerate(zip(exits, sizes, strict=True)):
            moved = (dense.weight.detach() * dense.weight.grad).sum(dim=0)
            worth[at] += moved.reshape(-1, size).sum(dim=1).abs()
        student.zero_grad()
        task.zero_grad()
    for layer, of_heads, of_neurons in zip(kept, worth[::2], worth[1::2], strict=True):
        attention = layer.attention.self
        rows = torch.arange(attention.all_head_size).reshape(len(of_heads), -1)
        rows = rows[of_heads.topk(heads).indices.cpu()].flatten()
        _keep(rows, [attention.query, attention.key, attention.value], layer.attention.output.dense)
        attention.num_attention_heads, attention.all_head_size = heads, len(rows)
        _keep(of_neurons.topk(neurons).indices, [layer.intermediate.dense], layer.output.dense)
    for module in student.modules():
        if isinstance(module, nn.Dropout):
            # The teacher's vectors hold the student steadier than noise would, and cost no draws.
            module.p = 0.0
    return student


def _keep(units: Tensor, entries: Sequence[nn.Linear], leaving: nn.Linear) -> None:
    for dense in entries:
        dense.weight = nn.Parameter(dense.weight.detach()[units])
        dense.bias = nn.Parameter(dense.bias.detach()[units])
    leaving.weight = nn.Parameter(leaving.weight.detach()[:, units].contiguous())


def imitation(student: Sequence[Tensor], teacher: Sequence[Tensor]) -> Tensor:
    """How far the student's vectors are from the teacher's, as a share of those vectors' spread."""
    ours = torch.cat(list(student))
    theirs = torch.cat(list(teacher)).to(ours)
    return functional.mse_loss(ours, theirs) / theirs.var(dim=0, correction=0).mean().clamp(
        min=0.01
    )
