"""The torch twin of `evenhand.threads.model.heads.StanceHeads`, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from evenhand.threads.model.branches import Role
from evenhand.threads.model.heads import TURN_FEATURES, turn_features
from evenhand.threads.model.layers import PLACE_FEATURES, place_features
from evenhand.threads.records import LABELS, STANCES
from training.threads.data import Example

SENTENCE_SIZE, REPLY_SIZE, STATE_SIZE = 128, 48, 48
_ONE_OF_FIVE = np.eye(len(STANCES), dtype=np.float32)


@dataclass(frozen=True)
class Target:
    """What a branch should come out as. Each row is a distribution, or zeros where unknown."""

    roles: tuple[Role, ...]
    self_answered: bool
    label: np.ndarray
    stances: np.ndarray
    sentences: tuple[np.ndarray, ...]

    @classmethod
    def of(cls, example: Example) -> "Target":
        """A sentence's stance is known if it is the whole reply, or the reply takes no stance."""
        stances = _ONE_OF_FIVE[[STANCES.index(stance) for stance in example.stances]]
        sentences = tuple(
            np.tile(row * (len(words) < 2 or stance == "other"), (max(len(words), 1), 1))
            for (_, words), stance, row in zip(
                example.utterances, example.stances, stances, strict=True
            )
        )
        roles = tuple(role for role, _ in example.utterances)
        label = _ONE_OF_FIVE[LABELS.index(example.label)]
        return cls(roles, example.self_answered, label, stances, sentences)


class Heads(nn.Module):
    def __init__(self, width: int, *, dropout: float = 0.1) -> None:
        super().__init__()
        self.width = width
        self.drop = nn.Dropout(dropout)
        self.sentence = nn.Linear(width + PLACE_FEATURES, SENTENCE_SIZE)
        self.sentence_stance = nn.Linear(SENTENCE_SIZE, len(STANCES))
        self.attention = nn.Linear(SENTENCE_SIZE, 1)
        self.reply = nn.Linear(2 * SENTENCE_SIZE, REPLY_SIZE)
        self.gru = nn.GRU(REPLY_SIZE + TURN_FEATURES, STATE_SIZE, batch_first=True)
        self.stance = nn.Linear(REPLY_SIZE + TURN_FEATURES + STATE_SIZE, len(STANCES))
        self.label = nn.Linear(2 * STATE_SIZE + REPLY_SIZE, len(LABELS))

    def forward(
        self, replies: Sequence[Tensor], targets: Sequence[Target]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits for every sentence, reply and branch, from each reply's sentence vectors."""
        sentences = torch.cat(list(replies))
        device = sentences.device
        places = np.concatenate([place_features(len(reply)) for reply in replies])
        placed = torch.cat([self.drop(sentences), torch.tensor(places, device=device)], dim=1)
        hidden = self.sentence(placed).relu()
        padded, real = padded_runs(hidden, [len(reply) for reply in replies])
        attention = self.attention(padded).masked_fill(~real[..., None], -torch.inf).softmax(dim=1)
        pooled = torch.cat([(attention * padded).sum(dim=1), padded.amax(dim=1)], dim=1)
        vectors = self.reply(self.drop(pooled)).tanh()

        parts = np.concatenate([turn_features(each.roles, each.self_answered) for each in targets])
        turns = torch.cat([vectors, torch.tensor(parts, device=device)], dim=1)
        padded, real = padded_runs(turns, [len(each.roles) for each in targets])
        states, _ = self.gru(padded)
        rows = torch.arange(len(targets), device=device)
        by_asker = padded[..., REPLY_SIZE]
        last = (by_asker * torch.arange(1, padded.shape[1] + 1, device=device)).argmax(dim=1)
        summary = [
            states[rows, real.sum(dim=1) - 1],
            states.masked_fill(~real[..., None], -1).amax(dim=1),
            padded[rows, last, :REPLY_SIZE] * by_asker.amax(dim=1, keepdim=True),
        ]
        return (
            self.sentence_stance(hidden),
            self.stance(torch.cat([turns, states[real]], dim=1)),
            self.label(torch.cat(summary, dim=1)),
        )

    def loss(self, replies: Sequence[Tensor], targets: Sequence[Target]) -> Tensor:
        wanted = (
            np.concatenate([rows for each in targets for rows in each.sentences]),
            np.concatenate([each.stances for each in targets]),
            np.stack([each.label for each in targets]),
        )
        sentence, stance, label = (
            functional.cross_entropy(logits, torch.tensor(rows).to(logits))
            for logits, rows in zip(self(replies, targets), wanted, strict=True)
        )
        return 0.5 * sentence + stance + 0.7 * label

    def arrays(self) -> dict[str, np.ndarray]:
        """The last layers start blind to the topic vector."""
        arrays = named_arrays(self)
        for name in ("stance.weight", "label.weight"):
            arrays[name] = np.pad(arrays[name], ((0, 0), (0, self.width)))
        return arrays


def named_arrays(heads: nn.Module) -> dict[str, np.ndarray]:
    """The weights as `Layers` names them."""
    arrays = {}
    for name, tensor in heads.state_dict().items():
        layer, _, part = name.partition(".")
        if layer == "gru":
            part, side, _ = part.split("_")
            layer = "gru_input" if side == "ih" else "gru_state"
        arrays[f"{layer}.{part}"] = tensor.cpu().numpy().copy()
    return arrays


def padded_runs(rows: Tensor, lengths: list[int]) -> tuple[Tensor, Tensor]:
    """Runs of rows as one zero-padded block, and which of its places are real."""
    block = pad_sequence(list(rows.split(lengths)), batch_first=True)
    real = torch.arange(block.shape[1]) < torch.tensor(lengths)[:, None]
    return block, real.to(rows.device)
