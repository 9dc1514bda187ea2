"""The branches that the thread model learns from. None comes from a development set."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from evenhand.threads.model.branches import Branch, Role, shape_of
from evenhand.threads.model.layers import Utterance
from evenhand.threads.model.prose import own_sentences
from evenhand.threads.records import LABELS, STANCES, BranchLabel, Stance
from training.threads import public

HERE = Path(__file__).parent
LABEL_CODES = dict(zip(("SA", "PA", "N", "PD", "SD"), LABELS, strict=True))
STANCE_CODES = {stance[0]: stance for stance in STANCES}
REPLY_CHARACTERS = 800
_FOUND_IT = re.compile(
    r"\b(?:solved?|resolved?|fixed|figured|found (?:it|the|a way|out|what)|turn(?:s|ed) out"
    r"|managed|was able|never ?mind|nvm|my (?:bad|mistake)|worked|finally|I (?:had to|forgot)"
    r"|(?:issue|problem|error|solution|cause) was)\b",
    re.IGNORECASE,
)
"""By the rubric, an asker who reports the problem solved at all agrees strongly."""


class Example(Struct, frozen=True):
    utterances: tuple[Utterance, ...]
    self_answered: bool
    label: BranchLabel
    stances: tuple[Stance, ...]


class Corpus(Struct, frozen=True):
    given: list[Example]
    """The model-labelled Stack Exchange training set."""
    ours: list[Example]
    """Our further model labels, our model-written branches, and askers' reports of a solution."""
    advice: list[Example]
    """Answers, as if they were replies: on a flat forum, that is where further advice lands."""


def load(data: Path) -> Corpus:
    """`data` is the folder that holds `threads/train.jsonl.gz`."""
    corpus = Corpus([], list(written()), [])
    ours = _our_labels("stackexchange")
    answers = []
    for thread in public.threads(data, "stackexchange"):
        practical = not re.match(r"atheism|\w+\.meta", thread.id)
        for branch in shape_of(thread).branches:
            if branch.self_answered:
                said = utterance("asker", branch.answer.text)
                if practical and _FOUND_IT.search(" ".join(said[1][:2])):
                    corpus.ours.append(Example((said,), False, "strong_agreement", ("agree",)))
            elif practical:
                answers.append(branch.answer.text)
            if not branch.replies:
                continue
            if branch.answer.label in LABELS:
                stances = tuple(reply.stance for reply in branch.replies)
                corpus.given.append(_example(branch, branch.answer.label, stances))
            elif (thread.id, branch.answer.id) in ours:
                corpus.ours.append(_example(branch, *ours[thread.id, branch.answer.id]))
    for name in ("thunderbird", "openstreetmap"):
        ours = _our_labels(name)
        for thread in public.threads(data, name):
            corpus.ours.extend(
                _example(branch, *ours[thread.id, branch.answer.id])
                for branch in public.branches(thread)
                if (thread.id, branch.answer.id) in ours
            )
    rng = random.Random(0)
    for text in rng.sample(answers, 600):
        said = utterance(rng.choice(["other", "answerer"]), text)
        corpus.advice.append(Example((said,), False, "neutral", ("other",)))
    return corpus


def utterance(role: Role, text: str) -> Utterance:
    """A reply that fits one window of the encoder: a long one loses sentences from its middle."""
    sentences = [sentence.words[:REPLY_CHARACTERS] for sentence in own_sentences(text)]
    while sum(map(len, sentences)) > REPLY_CHARACTERS:
        del sentences[len(sentences) // 2]
    return role, tuple(sentences)


def _example(branch: Branch, label: BranchLabel, stances: tuple[Stance, ...]) -> Example:
    texts = (reply.text for reply in branch.replies)
    assert len(stances) == len(branch.replies), branch.answer.id
    return Example(tuple(map(utterance, branch.roles, texts)), branch.self_answered, label, stances)


def _our_labels(name: str) -> dict[tuple[str, str], tuple[BranchLabel, tuple[Stance, ...]]]:
    """Lines of `THREAD_ID ANSWER_ID LABEL_CODE STANCE_CODES`."""
    lines = (HERE / f"labels/{name}.txt").read_text("utf-8").splitlines()
    rows = (line.split() for line in lines if line and not line.startswith("#"))
    return {
        (thread, answer): (LABEL_CODES[label], tuple(STANCE_CODES[code] for code in stances))
        for thread, answer, label, stances in rows
    }


def written() -> Iterator[Example]:
    """Blocks of `# LABEL_CODE title` and replies as `ROLE STANCE_CODE: text`."""
    for path in sorted(HERE.glob("examples/*.txt")):
        for block in path.read_text("utf-8").strip().split("\n\n"):
            heading, *replies = block.strip().split("\n")
            utterances, stances = [], []
            for reply in replies:
                who, _, text = reply.partition(": ")
                role, code = who.split()
                utterances.append(utterance(role.rstrip("0123456789"), text.replace("\\n", "\n")))
                stances.append(STANCE_CODES[code])
            yield Example(tuple(utterances), False, LABEL_CODES[heading.split()[1]], tuple(stances))
