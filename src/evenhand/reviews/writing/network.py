"""The published generator's network: a label in, a passage out. Importing this loads torch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

END, UNKNOWN = 0, 1
"""Word numbers. ``END`` also starts a passage."""
PADDING = -1
_CONTEXT = 32


class Network(nn.Module):  # type: ignore[misc]
    """An encoder reads the aspect and the sentiment into a context vector.

    The context gives the recurrent decoder its first state, and joins its input at every word.
    """

    def __init__(self, label_words: int, words: int, width: int) -> None:
        super().__init__()
        embedding = width // 2
        self.label_words = nn.Embedding(label_words, _CONTEXT)
        self.encoder = nn.GRU(_CONTEXT, _CONTEXT, batch_first=True)
        self.first_state = nn.Linear(_CONTEXT, width)
        self.words = nn.Embedding(words, embedding)
        self.decoder = nn.GRU(embedding + _CONTEXT, width, batch_first=True)
        self.narrow = nn.Linear(width + _CONTEXT, embedding)
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.dropout = nn.Dropout(0.15)
        nn.init.normal_(self.words.weight, std=0.1)

    def encode(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """For rows of (aspect, sentiment), the context vectors and the decoder's first states."""
        context = self.encoder(self.label_words(labels))[1][0]
        return context, self.first_state(context).tanh()

    def decode(self, context: Tensor, state: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """What ``logits`` needs after each of a row's words, and the state after the last."""
        repeated = context[:, None].expand(-1, words.shape[1], -1)
        inputs = torch.cat([self.dropout(self.words(words)), repeated], dim=-1)
        outputs, last = self.decoder(inputs, state[None].contiguous())
        return torch.cat([self.dropout(outputs), repeated], dim=-1), last[0]

    def logits(self, outputs: Tensor) -> Tensor:
        return nn.functional.linear(self.narrow(outputs), self.words.weight, self.word_bias)

    def loss(self, labels: Sequence[Sequence[int]], passages: Sequence[Sequence[int]]) -> Tensor:
        device, width = self.word_bias.device, max(map(len, passages))
        rows = [[END, *words, END] + [PADDING] * (width - len(words)) for words in passages]
        words = torch.tensor(rows, device=device)
        context, state = self.encode(torch.tensor(labels, device=device))
        outputs, _ = self.decode(context, state, words[:, :-1].clamp(min=END))
        real = words[:, 1:] != PADDING
        return nn.functional.cross_entropy(self.logits(outputs[real]), words[:, 1:][real])
