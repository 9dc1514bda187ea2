"""The torch twin of `evenhand.threads.model.turns.TurnReader`, and its loss."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from evenhand.threads.model.layers import PLACE_FEATURES, place_features
from evenhand.threads.model.turns import ACTS, UNREAD
from evenhand.threads.model.views import PARTS
from evenhand.threads.records import ALL_TURNS, STATUSES, TURNS
from training.threads.heads import named_arrays, padded_runs
from training.threads.turns.data import NEXT, UNKNOWN, Lesson

SENTENCE_SIZE, POST_SIZE, STATE_SIZE = 160, 96, 96
STAFF = PARTS.index("staff")
OPENING_WEIGHT, CHAT_WEIGHT = 0.4, 0.4
_OF_TURN = torch.tensor(
    [[TURNS[status] == turn for turn in ALL_TURNS] for status in STATUSES]
).float()


class TurnHeads(nn.Module):
    def __init__(self, width: int, *, dropout: float = 0.1) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.sentence = nn.Linear(width + PLACE_FEATURES, SENTENCE_SIZE)
        self.attention = nn.Linear(SENTENCE_SIZE, 2)
        self.post = nn.Linear(2 * SENTENCE_SIZE + len(PARTS), POST_SIZE)
        self.gru = nn.GRU(POST_SIZE + len(PARTS), STATE_SIZE, batch_first=True)
        state = POST_SIZE + len(PARTS) + STATE_SIZE
        self.act = nn.Linear(state, len(ACTS) + 1)
        self.status = nn.Linear(state, len(STATUSES))
        self.next = nn.Linear(state, len(NEXT))

    def forward(self, posts: Sequence[Tensor], parts: Sequence[np.ndarray]) -> list[Tensor]:
        """Logits for each post's act, status, key sentence, vagueness and next writer."""
        sentences, counts = torch.cat(list(posts)), [len(post) for post in posts]
        given = torch.tensor(np.concatenate(parts)).to(sentences)
        places = torch.tensor(np.concatenate([*map(place_features, counts)])).to(sentences)
        read = 1 - given[:, UNREAD].repeat_interleave(torch.tensor(counts).to(given.device))
        hidden = self.sentence(torch.cat([self.drop(sentences) * read[:, None], places], dim=1))
        padded, real = padded_runs(hidden.relu(), counts)
        logits = self.attention(padded).masked_fill(~real[..., None], -1e4)
        attended = (logits[..., :1].softmax(dim=1) * padded).sum(dim=1)
        pooled = torch.cat([self.drop(torch.cat([attended, padded.amax(dim=1)], dim=1)), given], 1)
        vectors = torch.cat([self.post(pooled).tanh(), given], dim=1)
        padded, real = padded_runs(vectors, [len(each) for each in parts])
        states = torch.cat([vectors, self.gru(padded)[0][real]], dim=1)
        acts = self.act(states)
        return [acts[:, :-1], self.status(states), logits[..., 1], acts[:, -1], self.next(states)]

    def loss(
        self, posts: Sequence[Tensor], lessons: Sequence[Lesson], taught: Sequence[Tensor] = ()
    ) -> Tensor:
        """`taught` holds a teacher's logits, which then count as much as the labels."""
        acts, statuses, keys, vague, then = self(posts, [each.view.parts for each in lessons])
        wanted = torch.tensor(np.concatenate([each.targets for each in lessons])).to(acts.device)
        weights = torch.tensor(
            [
                (OPENING_WEIGHT if at == 0 else 1) * (CHAT_WEIGHT if each.source == "ubuntu" else 1)
                for each in lessons
                for at in range(len(each.targets))
            ]
        ).to(acts)

        def surprise(logits: Tensor, target: Tensor) -> Tensor:
            return functional.cross_entropy(logits, target, ignore_index=UNKNOWN, reduction="none")

        of_turn = _OF_TURN.to(acts)
        turns = (statuses.softmax(dim=1) @ of_turn).clamp(min=1e-9).log()
        labelled = (
            0.7 * surprise(acts, wanted[:, 0])
            + 0.5 * surprise(statuses, wanted[:, 1])
            + 0.5 * surprise(turns, of_turn.argmax(dim=1)[wanted[:, 1]])
        )
        if taught:
            learnt = 0.7 * surprise(acts, taught[0].softmax(dim=1))
            labelled = (labelled + learnt + surprise(statuses, taught[1].softmax(dim=1))) / 2
        is_vague = functional.binary_cross_entropy_with_logits(
            vague, wanted[:, 3].to(vague), reduction="none"
        )
        extra = 0.3 * surprise(keys, wanted[:, 2]) + 0.15 * surprise(then, wanted[:, 4])
        return (weights * (labelled + extra) + 0.5 * is_vague).mean()

    def arrays(self) -> dict[str, np.ndarray]:
        return {k: v for k, v in named_arrays(self).items() if not k.startswith("next")}
