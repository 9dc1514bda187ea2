"""The parts of a thread that its item shows. Writers appear by their parts, and never by name."""

from collections.abc import Container, Iterator

from evenhand.evidence import Block, Span, Tone, shorten
from evenhand.threads.model.branches import Branch, Role, in_order, shape_of
from evenhand.threads.records import (
    BranchScore,
    Passage,
    Post,
    ReplyScore,
    Stance,
    Thread,
    ThreadScore,
)

STANCE_TONES: dict[Stance, Tone] = {
    "agree": "good",
    "mixed": "warn",
    "question": "info",
    "disagree": "bad",
}
WRITERS: dict[Role, str] = {"asker": "Asker", "answerer": "Answerer", "other": "Someone else"}
POST_CHARACTERS = 420
SHOWN_BRANCHES, SHOWN_REPLIES = 3, 6


def title_of(thread: Thread) -> str:
    return shorten(thread.title or in_order(thread.posts)[0].text, 120)


class Excerpts:
    """The question, a few branches, and always the deciding post and the last."""

    def __init__(self, thread: Thread, score: ThreadScore) -> None:
        self.shape, self.score = shape_of(thread), score
        self.last = self.shape.by_people[-1]
        self.needed = {self.last.id, *([score.deciding.post] if score.deciding else [])}

    def blocks(self) -> Iterator[Block]:
        shape = self.shape
        opening = "Opening post" if self.score.status == "no_question" else "Question"
        yield self._block(shape.opening, opening + " by staff" * bool(shape.opening.staff))
        remarks = [post for post in shape.remarks if post.id in self.needed]
        yield from (self._remark(post) for post in remarks if post.id != self.last.id)
        pairs = sorted(
            zip(shape.branches, self.score.branches, strict=True),
            key=lambda pair: (
                not _holds(pair[0], self.needed),
                not pair[0].answer.accepted,
                not pair[0].replies,
            ),
        )
        shown = sorted(pairs[:SHOWN_BRANCHES], key=lambda pair: _holds(pair[0], {self.last.id}))
        for branch, scored in shown:
            yield from self._branch(branch, scored)
        if (more := len(pairs) - SHOWN_BRANCHES) > 0:
            yield Block([Span(f"{more:,} more answer{'s' * (more > 1)}", "gap")])
        yield from (self._remark(post) for post in remarks if post.id == self.last.id)
        if shape.posts[-1].id != self.last.id:
            yield self._block(shape.posts[-1], "Nudge, posted since")

    def _remark(self, post: Post) -> Block:
        who = _writer(post, "asker" if self.shape.by_asker(post) else "other")
        return self._block(post, f"{who}, on the question", indent=1)

    def _branch(self, branch: Branch, score: BranchScore) -> Iterator[Block]:
        label = {None: "not in English", "silent": "no replies"}.get(score.label, score.label or "")
        yield self._block(branch.answer, f"{self._answer(branch)}: {label.replace('_', ' ')}")
        hidden = 0
        for place, reply in enumerate(branch.replies):
            if place < len(branch.replies) - SHOWN_REPLIES and reply.id not in self.needed:
                hidden += 1
                continue
            if hidden:
                gap = Span(f"{hidden:,} repl{'ies' if hidden > 1 else 'y'}", "gap")
                yield Block([gap], indent=1)
                hidden = 0
            scored, who = score.replies[place], _writer(reply, branch.roles[place])
            heading = f"{who}: {scored.stance}" if scored.stance in STANCE_TONES else who
            yield self._block(reply, heading, scored, indent=1)

    def _answer(self, branch: Branch) -> str:
        answer = branch.answer
        by = " by the asker" if branch.self_answered else " by staff" * bool(answer.staff)
        if answer.accepted or answer.endorsed:
            return f"{'Accepted' if answer.accepted else 'Endorsed'} answer{by}"
        no_answer = branch.self_answered or self.score.status in ("unanswered", "no_question")
        return f"{'Reply' if no_answer else 'Answer'}{by}"

    def _block(
        self, post: Post, heading: str, score: ReplyScore | None = None, indent: int = 0
    ) -> Block:
        heading += " · last post" * (post.id == self.last.id != self.shape.opening.id)
        return Block(_spans(post, score, self.score.deciding), heading, indent=indent)


def _holds(branch: Branch, ids: Container[str]) -> bool:
    return any(post.id in ids for post in (branch.answer, *branch.replies))


def _writer(post: Post, role: Role) -> str:
    if not post.staff:
        return WRITERS[role]
    return "Staff" if role == "other" else f"{WRITERS[role]} (staff)"


def _spans(post: Post, score: ReplyScore | None, deciding: Passage | None) -> list[Span]:
    """The post's start, or the part around the deciding sentence, with its stances marked."""
    marks: dict[tuple[int, int], tuple[Tone, str]] = {
        (sentence.start, sentence.end): (STANCE_TONES[sentence.stance], "")
        for sentence in (score.sentences if score else ())
        if sentence.stance in STANCE_TONES
    }
    first = 0
    if deciding and deciding.post == post.id:
        span = deciding.start, deciding.end
        marks[span] = marks.get(span, ("plain",))[0], "deciding"
        first = max(0, deciding.start - 120) if deciding.end > POST_CHARACTERS else 0
    last = min(len(post.text), first + POST_CHARACTERS)
    spans, at = [Span("…", "gap")] * (first > 0), first
    for (start, end), (tone, note) in sorted(marks.items()):
        if start < last and end > at:
            start, end = max(start, at), min(end, last)
            spans += [Span(post.text[at:start]), Span(post.text[start:end], tone, note)]
            at = end
    spans += [Span(post.text[at:last]), *[Span("…", "gap")] * (last < len(post.text))]
    return [span for span in spans if span.text]
