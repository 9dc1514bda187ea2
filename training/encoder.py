"""Fine-tune one encoder on several tasks at once, with checkpoints, on a CPU or a GPU."""

import logging
import random
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from evenhand.files.atomic import atomic
from evenhand.text.encoder import WINDOW_TOKENS
from training.export import export

BASE = "sentence-transformers/all-MiniLM-L6-v2"
CHECKPOINT_SECONDS = 120
TOKENS_A_PASS = 1024

Row = list[tuple[int, int, int]]
"""Each token's id, its place in its text, and which text that is."""

log = logging.getLogger(__name__)


class Backbone(nn.Module):
    """The torch twin of ``evenhand.text.encoder.Encoder``."""

    def __init__(self, base: str = BASE) -> None:
        super().__init__()
        # Eager: on a CPU, the fused attention kernel's bf16 backward pass is several times slower.
        self.bert = AutoModel.from_pretrained(
            base, add_pooling_layer=False, attn_implementation="eager"
        )
        # Frozen: half of all weights, and words that training never meets keep their neighbours.
        self.bert.embeddings.word_embeddings.requires_grad_(False)
        for layer in self.bert.encoder.layer:
            # Drawing a mask for every pair of tokens is slow on a CPU.
            layer.attention.self.dropout.p = 0.0
        self.tokenizer = AutoTokenizer.from_pretrained(base).backend_tokenizer
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.width = self.bert.config.hidden_size

    @property
    def device(self) -> torch.device:
        return self.bert.device

    def forward(self, texts: Sequence[str]) -> list[tuple[Tensor, Tensor]]:
        """Each text's token vectors and their character offsets, start and end markers included.

        A text is cut after one window. Short texts share a row, each blind to the others, since
        padding would otherwise take nearly half of the work.
        """
        encoded = self.tokenizer.encode_batch(list(texts))
        ids = [_one_window(each.ids) for each in encoded]
        waiting = sorted(range(len(ids)), key=lambda index: -len(ids[index]))
        results: dict[int, tuple[Tensor, Tensor]] = {}
        while waiting:
            rows, waiting = _packed(waiting, ids)
            tokens, places, owners = torch.tensor(rows, device=self.device).unbind(dim=2)
            blind = (owners[:, :, None] != owners[:, None, :])[:, None] * -1e4
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self._has_bf16()):
                hidden = self.bert(tokens, blind, position_ids=places).last_hidden_state
            members, lengths = owners[owners >= 0].unique_consecutive(return_counts=True)
            pieces = hidden[owners >= 0].float().split(lengths.tolist())
            for index, piece in zip(members.tolist(), pieces, strict=True):
                offsets = torch.tensor([*encoded[index].offsets[: len(piece) - 1], (0, 0)])
                results[index] = piece, offsets
        return [results[index] for index in range(len(ids))]

    def _has_bf16(self) -> bool:
        return self.device.type == "cuda" or bool(torch.cpu._is_avx512_bf16_supported())

    def embed(self, texts: Sequence[str]) -> Tensor:
        """As ``Encoder.embed``."""
        return torch.stack([vectors.mean(dim=0) for vectors, _ in self(texts)])

    def export(self, path: Path, typical: Sequence[str]) -> None:
        """A sample of the ``typical`` texts sets the int8 scales."""
        texts = random.Random(0).sample(typical, min(len(typical), 400))
        samples = [_one_window(each.ids) for each in self.tokenizer.encode_batch(texts)]
        export(self.bert, self.tokenizer.to_str(), samples, path)


def _one_window(ids: list[int]) -> list[int]:
    return ids[:-1][: WINDOW_TOKENS + 1] + ids[-1:]


def _packed(longest_first: list[int], ids: list[list[int]]) -> tuple[list[Row], list[int]]:
    """One pass's rows, padded to one width, and the texts that found no room."""
    # Few distinct shapes, since the CPU's bf16 kernels are compiled anew for each.
    width = max(48, -(-len(ids[longest_first[0]]) // 16) * 16)
    rows: list[Row] = [[] for _ in range(TOKENS_A_PASS // width)]
    left = []
    for index in longest_first:
        row = next((row for row in rows if len(row) + len(ids[index]) <= width), None)
        if row is None:
            left.append(index)
        else:
            row += [(token, place, index) for place, token in enumerate(ids[index])]
    return [row + [(0, 0, -1)] * (width - len(row)) for row in rows if row], left


def pool(vectors: Tensor, offsets: Tensor, spans: Sequence[tuple[int, int]]) -> Tensor:
    """As ``Encoding.pool``, for one text's result from ``Backbone``."""
    bounds = torch.tensor(spans).reshape(-1, 2)
    starts = offsets[1:-1, 0]
    inside = ((starts >= bounds[:, :1]) & (starts < bounds[:, 1:])).to(vectors)
    return inside @ vectors[1:-1] / inside.sum(dim=1, keepdim=True).clamp(min=1)


class Task(nn.Module):
    """One thing for the encoder to learn. A task's own parameters are its heads."""

    def batches(self, rng: random.Random) -> Sequence[Any]:
        """One epoch's batches. Draw every random choice from ``rng``, so that a run can resume."""
        raise NotImplementedError

    def loss(self, backbone: Backbone, batch: Any) -> Tensor:
        raise NotImplementedError


def averaged(model: nn.Module, passes: int) -> Iterator[int]:
    """Train in this loop. It leaves the mean of the weights before each pass and after the last.

    That forgets less of what came before, and depends less on the last batches.
    """
    total = {name: weight.cpu().clone() for name, weight in model.state_dict().items()}
    for number in range(1, passes + 1):
        yield number
        for name, weight in model.cpu().state_dict().items():
            total[name] += weight
    model.load_state_dict({name: weight / (passes + 1) for name, weight in total.items()})


def fine_tune(
    backbone: Backbone,
    tasks: Sequence[Task],
    *,
    epochs: int,
    checkpoint: Path,
    learning_rate: float = 1e-4,
    head_learning_rate: float = 1e-3,
    seed: int = 0,
) -> None:
    """Train in place on the tasks' batches, shuffled together. Resumes from ``checkpoint``."""
    torch.manual_seed(seed)
    rng = random.Random(seed)
    plan: list[tuple[Task, Any]] = []
    for _ in range(epochs):
        epoch = [(task, batch) for task in tasks for batch in task.batches(rng)]
        rng.shuffle(epoch)
        plan += epoch
    whole = nn.ModuleList([backbone, *tasks]).to("cuda" if torch.cuda.is_available() else "cpu")
    optimiser = torch.optim.AdamW(
        [
            {"params": [p for p in backbone.parameters() if p.requires_grad], "lr": learning_rate},
            {"params": list(whole[1:].parameters()), "lr": head_learning_rate},
        ],
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * len(plan)), 1 - step / len(plan))
    )
    parts: dict[str, Any] = {"model": whole, "optimiser": optimiser, "schedule": schedule}
    if checkpoint.exists():
        for name, state in torch.load(checkpoint, map_location="cpu").items():
            parts[name].load_state_dict(state)
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    whole.train()
    saved, losses = time.monotonic(), dict[str, list[float]]()
    for step in range(schedule.last_epoch, len(plan)):
        task, batch = plan[step]
        loss = task.loss(backbone, batch)
        loss.backward()
        nn.utils.clip_grad_norm_(whole.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.setdefault(type(task).__name__, []).append(loss.item())
        if time.monotonic() - saved > CHECKPOINT_SECONDS or step + 1 == len(plan):
            means = {name: round(sum(each) / len(each), 3) for name, each in losses.items()}
            log.info("step %d of %d, loss %s", step + 1, len(plan), means)
            with atomic(checkpoint) as file:
                torch.save({name: part.state_dict() for name, part in parts.items()}, file)
            saved, losses = time.monotonic(), {}
    whole.eval()
