"""How scored reviews are shown: each with its labels, and all as praise and criticism."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from evenhand.evidence import (
    Bars,
    Block,
    Grid,
    Item,
    Lines,
    Panel,
    Quote,
    Quotes,
    Series,
    Span,
    Stat,
    Stats,
    Tag,
    Tone,
    shorten,
)
from evenhand.files.tables import cell_text
from evenhand.learning.metrics import wilson
from evenhand.reviews.model.quotes import Sample, themes, typical
from evenhand.reviews.model.training import Suggestion
from evenhand.reviews.model.words import plain
from evenhand.reviews.records import (
    NO_ASPECT,
    SENTIMENTS,
    Label,
    Review,
    ReviewScore,
    Segment,
    Sentiment,
)

TONES: dict[Sentiment, Tone] = {"positive": "good", "negative": "bad", "neutral": "plain"}
SIGNS: dict[Sentiment, str] = {"positive": "+", "negative": "−", "neutral": "="}
_FACTS = 6
_NO_LABEL: list[tuple[Segment | None, Label | None]] = [(None, None)]

MAX_GROUPS = 5000
SHOWN_GROUPS = 30
SHOWN_ASPECTS = 6
MAX_PERIODS = 24
FEW_REVIEWS = 5
"""A share of fewer reviews than this is not drawn."""
_LONGEST_QUOTE = 400
_VERBS: dict[Sentiment, str] = {"positive": "praise", "negative": "criticise"}
_NOUNS: dict[Sentiment, str] = {"negative": "criticism", "positive": "praise"}
_REMARKS: dict[Sentiment, str] = {"negative": "complaint", "positive": "compliment"}
_PERIODS: dict[str, Callable[[date], str]] = {
    "day": date.isoformat,
    "week": lambda day: date.fromordinal(max(1, day.toordinal() - day.weekday())).isoformat(),
    "month": lambda day: day.isoformat()[:7],
    "quarter": lambda day: f"{day.year} Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


def item(review: Review, score: ReviewScore) -> Item:
    """Reviews with the most and the surest criticism come first."""
    opinions = [(segment, label) for segment in score.segments for label in segment.labels]
    blame = [pair for pair in opinions if pair[1].sentiment == "negative"]
    weight = sum(label.confidence for _, label in blame)
    praise = sum(label.confidence for _, label in opinions if label.sentiment == "positive")
    badge, tone = _badge(review, score, blamed=bool(blame), praised=bool(praise))
    found = dict.fromkeys((label.aspect, label.sentiment) for _, label in blame + opinions)
    found |= {(NO_ASPECT, each.unmatched): None for each in score.segments if each.unmatched}
    surest = max(blame or opinions, key=lambda pair: pair[1].confidence, default=None)
    return Item(
        id=score.id,
        title=", ".join(f"{aspect} {SIGNS[sentiment]}" for aspect, sentiment in found) or badge,
        rank=weight / (weight + praise / 2 + 1),
        badge=badge,
        tone=tone,
        gist=shorten(plain((surest and surest[0].text) or review.text), 140),
        tags=[Tag(badge, tone), *(Tag(f"{a}: {s}", TONES[s]) for a, s in found)],
        facts=_facts(review),
        blocks=[Block(list(_marked(review.text, score.segments)))] if review.text else [],
        url=review.url,
    )


def _badge(review: Review, score: ReviewScore, *, blamed: bool, praised: bool) -> tuple[str, Tone]:
    if blamed:
        return ("mixed", "warn") if praised else ("critical", "bad")
    if praised:
        return "praise", "good"
    if not score.english:
        return "not English", "info"
    return "no label" if review.text.strip() else "no text", "plain"


def _facts(review: Review) -> list[str]:
    facts = [f"{review.stars:g} ★"] if review.stars is not None else []
    facts += [review.created.date().isoformat()] if review.created else []
    cells = ((name, cell_text(value)) for name, value in review.columns.items())
    repeats = {"", review.url, cell_text(review.stars), *facts}
    shown = (
        f"{shorten(name, 30)}: {shorten(plain(text), 60)}"
        for name, text in cells
        if text not in repeats
    )
    return [*facts, *shown][:_FACTS]


def _marked(text: str, segments: tuple[Segment, ...]) -> Iterator[Span]:
    done = 0
    for segment in segments:
        pairs = [(label.aspect, label.sentiment) for label in segment.labels]
        pairs += [(NO_ASPECT, segment.unmatched)] if segment.unmatched else []
        if pairs:
            tones = {TONES[sentiment] for _, sentiment in pairs}
            note = ", ".join(f"{aspect} {SIGNS[sentiment]}" for aspect, sentiment in pairs)
            yield Span(plain(text[done : segment.start]))
            yield Span(plain(segment.text), tones.pop() if len(tones) == 1 else "warn", note)
            done = segment.end
    yield Span(plain(text[done:]))


def worth_labelling(suggestions: Sequence[Suggestion]) -> Grid:
    return Grid(
        title="Most worth labelling next",
        caption="Add those that belong to an aspect to your seeds, and train again.",
        columns=["Segment", "Aspect in doubt", "Sentiment"],
        rows=[
            [each.text, " or ".join(each.aspects) or "none fits", each.sentiment]
            for each in suggestions
        ],
    )


def rows(review: Review, score: ReviewScore) -> Iterator[dict[str, Any]]:
    """A row a label. A review with none still has one row, with those cells empty."""
    labelled = [(segment, label) for segment in score.segments for label in segment.labels]
    for segment, label in labelled or _NO_LABEL:
        row = {
            "id": score.id,
            "aspect": label and label.aspect,
            "sentiment": label and label.sentiment,
            "confidence": label and label.confidence,
            "segment": segment and segment.text,
            "start": segment and segment.start,
            "end": segment and segment.end,
            "text": review.text,
            "english": score.english,
        }
        row |= {f"input_{name}" if name in row else name: v for name, v in score.columns.items()}
        read = {"stars": review.stars, "created": review.created and review.created.isoformat()}
        yield row | {name: value for name, value in read.items() if value and name not in row}


@dataclass
class _Tally:
    """A review counts once for each of its labels, however often it repeats one."""

    reviews: int = 0
    labels: Counter[tuple[str, Sentiment]] = field(default_factory=Counter)

    def add(self, labels: Counter[tuple[str, Sentiment]], reviews: int = 1) -> None:
        self.reviews += reviews
        self.labels.update(labels)

    def share(self, aspect: str, sentiment: Sentiment) -> float | None:
        enough = self.reviews >= FEW_REVIEWS
        return self.labels[aspect, sentiment] / self.reviews if enough else None


class ReviewSummary:
    """Shares are of the reviews that could be read: those with text, in English."""

    def __init__(self, *, by: str | None = None) -> None:
        """``by`` names a column whose values to compare, such as the branch."""
        self.by, self.count, self.not_english = by, 0, 0
        self.all = _Tally()
        self.holding: Counter[Sentiment] = Counter()
        self.days: defaultdict[date, _Tally] = defaultdict(_Tally)
        self.stars: defaultdict[int, _Tally] = defaultdict(_Tally)
        self.groups: defaultdict[str, _Tally] = defaultdict(_Tally)
        self.quotes: defaultdict[Hashable, Sample] = defaultdict(lambda: Sample(300))
        self.unmatched: defaultdict[Sentiment, Sample] = defaultdict(lambda: Sample(3000))

    def add(self, record: Review, score: ReviewScore) -> None:
        self.count += 1
        self.not_english += not score.english
        if not score.segments:
            return
        labels = Counter(sorted(score.opinions))
        self.all.add(labels)
        self.holding.update({sentiment for _, sentiment in labels})
        if record.created:
            self.days[record.created.date()].add(labels)
        if record.stars is not None:
            self.stars[int(record.stars + 0.5)].add(labels)
        if self.by:
            group = shorten(cell_text(score.columns.get(self.by)), 80) or "(empty)"
            room = group in self.groups or len(self.groups) < MAX_GROUPS
            self.groups[group if room else "(all others)"].add(labels)
        for segment in score.segments:
            text = plain((segment.text or record.text)[:_LONGEST_QUOTE])
            if segment.unmatched:
                self.unmatched[segment.unmatched].add(text)
            for label in segment.labels:
                clear = (
                    label.confidence > 0.75 and len(segment.labels) == 1 and len(segment.text) > 20
                )
                self.quotes[label.aspect, label.sentiment, clear].add(text)

    def briefly(self) -> list[Panel]:
        return [self._stats(), *self._comparisons()]

    def panels(self) -> list[Panel]:
        if not self.all.labels:
            return [self._stats(), *self._unmatched()]
        return [
            self._stats(),
            self._bars(),
            self._most("negative", "Criticised most"),
            self._most("positive", "Praised most"),
            *self._comparisons(),
            *self._over_time(),
            *self._lines({f"{n} ★": self.stars[n] for n in sorted(self.stars)}, "by stars"),
            *self._unmatched(),
        ]

    def _top(self, sentiment: Sentiment) -> list[str]:
        ranked = self.all.labels.most_common()
        return [aspect for (aspect, said), _ in ranked if said == sentiment][:SHOWN_ASPECTS]

    def _stats(self) -> Stats:
        stats = [Stat(f"{self.count:,}", "review" if self.count == 1 else "reviews")]
        for sentiment, noun in reversed(_NOUNS.items()):
            stats.append(Stat(f"{self.holding[sentiment]:,}", f"hold {noun}", TONES[sentiment]))
        for sentiment, verb in _VERBS.items():
            # An overall verdict nearly always leads, and tells an owner nothing to act on.
            ranked = sorted(self._top(sentiment), key=lambda name: name in ("general", "overall"))
            stats += [Stat(aspect, f"{verb}d most", TONES[sentiment]) for aspect in ranked[:1]]
        if self.not_english:
            stats.append(Stat(f"{self.not_english:,}", "not in English", "info"))
        return Stats(stats=stats)

    def _aspects(self) -> list[str]:
        mentions: Counter[str] = Counter()
        for (aspect, _), count in self.all.labels.items():
            mentions[aspect] += count
        return [aspect for aspect, _ in mentions.most_common()]

    def _bars(self) -> Bars:
        aspects = self._aspects()
        return Bars(
            title="What reviews speak of",
            caption="Reviews that hold each opinion. Click a bar to read them.",
            labels=aspects,
            series=[
                Series(said, [self.all.labels[aspect, said] for aspect in aspects], TONES[said])
                for said in SENTIMENTS
            ],
            filters=True,
            wide=True,
        )

    def _most(self, sentiment: Sentiment, title: str) -> Quotes:
        quotes = []
        for aspect in self._top(sentiment):
            clear, others = (self.quotes[aspect, sentiment, each].texts for each in (True, False))
            count = self.all.labels[aspect, sentiment]
            share = wilson(count, self.all.reviews).percent()
            heading = f"{aspect}: {count:,} of {self.all.reviews:,} reviews, {share}"
            quotes.append(Quote(heading, typical(clear or others, 3), TONES[sentiment]))
        caption = "Typical quotes, and 95% intervals." if quotes else "Nothing."
        return Quotes(title=title, caption=caption, quotes=quotes)

    def _comparisons(self) -> Iterator[Panel]:
        """The tables that ``by`` asks for."""
        if not self.by:
            return
        aspects = self._aspects()
        largest = sorted(self.groups.items(), key=lambda pair: -pair[1].reviews)[:SHOWN_GROUPS]
        cut = f" The {SHOWN_GROUPS} largest of {len(self.groups):,} are shown."
        for sentiment in ("negative", "positive"):
            yield Grid(
                title=f"Reviews that {_VERBS[sentiment]} each aspect, by {self.by}",
                caption="▲ and ▼ mark a share whose 95% interval lies above or below that of "
                "all the other reviews." + cut * (len(self.groups) > SHOWN_GROUPS),
                columns=[self.by, "reviews", *aspects],
                rows=[
                    [name, f"{tally.reviews:,}"]
                    + [self._compared(tally, (aspect, sentiment)) for aspect in aspects]
                    for name, tally in largest
                ],
                wide=True,
            )

    def _compared(self, group: _Tally, label: tuple[str, Sentiment]) -> str:
        own, mark = wilson(group.labels[label], group.reviews), ""
        if others := self.all.reviews - group.reviews:
            rest = wilson(self.all.labels[label] - group.labels[label], others)
            mark = " ▲" if own.low > rest.high else " ▼" if own.high < rest.low else ""
        return f"{own.value:.0%}{mark}"

    def _over_time(self) -> Iterator[Panel]:
        if len(self.days) < 2:
            return
        first, last = min(self.days), max(self.days)
        every_day = [first + timedelta(days) for days in range((last - first).days + 1)]
        dated = sum(tally.reviews for tally in self.days.values())
        most = min(MAX_PERIODS, max(4, dated // (2 * FEW_REVIEWS)))
        fitting = (unit for unit, name in _PERIODS.items() if len({*map(name, every_day)}) <= most)
        unit = next(fitting, "year")
        periods = {_PERIODS[unit](day): _Tally() for day in every_day}
        for day, tally in self.days.items():
            periods[_PERIODS[unit](day)].add(tally.labels, tally.reviews)
        yield from self._lines(dict(list(periods.items())[-MAX_PERIODS:]), f"by {unit}")

    def _lines(self, tallies: dict[str, _Tally], words: str) -> Iterator[Panel]:
        if sum(tally.reviews >= FEW_REVIEWS for tally in tallies.values()) < 2:
            return
        for sentiment, noun in _NOUNS.items():
            yield Lines(
                title=f"{noun.capitalize()} {words}",
                caption=f"The share of reviews that {_VERBS[sentiment]} each aspect. A gap has "
                f"fewer than {FEW_REVIEWS} reviews.",
                labels=list(tallies),
                series=[
                    Series(aspect, [tally.share(aspect, sentiment) for tally in tallies.values()])
                    for aspect in self._top(sentiment)
                ],
                percent=True,
            )

    def _unmatched(self) -> Iterator[Panel]:
        quotes = []
        for sentiment, noun in _REMARKS.items():
            sample = self.unmatched[sentiment]
            about = "about " * (sample.count > len(sample.texts))
            for word, texts in themes(sample.texts, 4):
                count = round(len(texts) * sample.count / len(sample.texts))
                heading = f"“{word}”: {about}{count:,} {noun}s"
                quotes.append(Quote(heading, typical(texts, 2), TONES[sentiment]))
        if quotes:
            yield Quotes(
                title="Frequent opinions that fit no aspect",
                caption="To track one, make it an aspect and give it a few seeds.",
                quotes=quotes,
                wide=True,
            )
