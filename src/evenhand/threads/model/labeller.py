"""Our model: a stance for each sentence and reply, then a label for the branch."""

from collections.abc import Sequence
from typing import Any, Self

from evenhand.learning.calibration import softmax
from evenhand.learning.modelfile import ModelFile
from evenhand.text.encoder import Encoder
from evenhand.text.language import is_english
from evenhand.threads.model.branches import Branch, Role
from evenhand.threads.model.heads import BranchState, ReplyState, StanceHeads
from evenhand.threads.model.layers import FloatArray, Texts
from evenhand.threads.model.prose import OwnSentence, own_words
from evenhand.threads.records import LABELS, STANCES, BranchScore, Post, ReplyScore, SentenceScore

DIGITS = 4
_Turn = tuple[Role, str]


def branch_score(branch: Branch, shares: FloatArray, replies: Sequence[ReplyScore]) -> BranchScore:
    """`shares` holds a probability for each of `LABELS`."""
    rounded = [round(share, DIGITS) for share in shares.tolist()]
    probabilities = dict(zip(LABELS, rounded, strict=True))
    return BranchScore(branch.answer.id, LABELS[shares.argmax()], probabilities, tuple(replies))


class StanceLabeller:
    """Reads the replies' words and their writers' parts in the conversation, and nothing else."""

    def __init__(self, encoder: Encoder, heads: StanceHeads) -> None:
        self.encoder, self.heads = encoder, heads

    def label(self, branches: Sequence[Branch], texts: Texts) -> list[BranchScore]:
        """These branches all have replies."""
        encoded = EncodedReplies(self, branches, texts)
        return [encoded.score(branch) for branch in branches]

    def parts(self) -> dict[str, Any]:
        return {"arrays": self.heads.weights, "encoder": self.encoder}

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        if file.encoder is None:
            raise ValueError("no encoder")
        own = {name: array for name, array in file.arrays.items() if name.count(".") == 1}
        return cls(file.encoder, StanceHeads(own).check(file.encoder.width))


class EncodedReplies:
    """The replies of some branches, each encoded once however many of the branches hold it."""

    def __init__(self, labeller: StanceLabeller, branches: Sequence[Branch], texts: Texts) -> None:
        self.heads = labeller.heads
        turns = dict.fromkeys(turn for branch in branches for turn in _turns(branch))
        self.sentences = {text: texts.sentences(text) for _, text in turns}
        utterances = {
            (role, text): said
            for role, text in turns
            if texts.english(said := (role, tuple(each.words for each in self.sentences[text])))
        }
        vectors = texts.vectors(labeller.encoder, list(utterances.values()))
        self.replies: dict[_Turn, ReplyState] = {
            turn: self.heads.reply(turn[0], rows)
            for turn, rows in zip(utterances, vectors, strict=True)
        }

    def english(self, branch: Branch) -> list[Post]:
        """The replies that the label rests on: none, if too much is in another language."""
        turns = _turns(branch)
        unread = [role for role, text in turns if (role, text) not in self.replies]
        # A word or two, such as "Perfecto", shows no language by itself, but its branch does.
        context = [_joined(self.sentences[text]) for _, text in turns[-10:]]
        if sum(map(len, context)) < 40:
            context.append(own_words(branch.answer.text[:400]))
        if "asker" in unread or 2 * len(unread) >= len(turns) or not is_english(" ".join(context)):
            return []
        pairs = zip(branch.replies, turns, strict=True)
        return [reply for reply, turn in pairs if turn in self.replies]

    def state(self, branch: Branch) -> BranchState:
        """Of a branch with some `english` replies."""
        read = [self.replies[turn] for turn in _turns(branch) if turn in self.replies]
        return self.heads.branch(read, self_answered=branch.self_answered)

    def score(self, branch: Branch) -> BranchScore:
        scores = {reply.id: ReplyScore(reply.id, None) for reply in branch.replies}
        if not (english := self.english(branch)):
            return BranchScore(branch.answer.id, None, None, tuple(scores.values()))
        state = self.state(branch)
        turns = [turn for turn in _turns(branch) if turn in self.replies]
        stances = softmax(self.heads.layer("stance", state.replies))
        for reply, turn, shares in zip(english, turns, stances, strict=True):
            scores[reply.id] = self._reply_score(reply, turn, shares)
        shares = softmax(self.heads.layer("label", state.branch))
        return branch_score(branch, shares, list(scores.values()))

    def _reply_score(self, reply: Post, turn: _Turn, shares: FloatArray) -> ReplyScore:
        sentences = self.sentences[reply.text]
        if not sentences:
            return ReplyScore(reply.id, "other")
        rows = softmax(self.replies[turn].sentence_logits) if len(sentences) > 1 else shares[None]
        marked = tuple(
            SentenceScore(sentence.start, sentence.end, STANCES[best], round(share, DIGITS))
            for sentence, best, share in zip(
                sentences, rows.argmax(axis=1).tolist(), rows.max(axis=1).tolist(), strict=True
            )
        )
        return ReplyScore(reply.id, STANCES[shares.argmax()], marked)


def _turns(branch: Branch) -> list[_Turn]:
    return [(role, reply.text) for role, reply in zip(branch.roles, branch.replies, strict=True)]


def _joined(sentences: Sequence[OwnSentence]) -> str:
    return " ".join(sentence.words for sentence in sentences)
