"""A model behind any ORES v3 server, rescored through its feature injection."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import msgspec

from evenhand.edits.model.authors import ACCOUNT_AGE, AUTHOR_FEATURES, author_features
from evenhand.edits.records import Author, Edit
from evenhand.errors import InputError, ModelError
from evenhand.files.remote import Site, site_url
from evenhand.learning.scorer import batched
from evenhand.personas import AuditedModel, Outcome

MAX_REVISIONS = 50
_ADDRESS = re.compile(r"(?P<base>.*/v3/scores/(?P<wiki>[\w.-]+))(?:/(?P<model>[a-zA-Z][\w-]*))?")


class _Score(msgspec.Struct):
    prediction: bool
    probability: dict[str, float]


class _Fault(msgspec.Struct):
    type: str = "an error"


class _Entry(msgspec.Struct):
    score: _Score | None = None
    features: dict[str, Any] | None = None
    error: _Fault | None = None


class _Wiki(msgspec.Struct):
    scores: dict[str, dict[str, _Entry]]


class Ores(AuditedModel):
    """``url`` is ``https://HOST/v3/scores/WIKI``, or that and ``/MODEL`` if not ``damaging``.

    The server is sent only the edits' ids, which must be its wiki's revision ids. An edit is
    flagged by the server's own prediction, unless ``threshold`` is given.
    """

    kind = "edits"
    by_id = True

    def __init__(self, url: str, *, threshold: float | None = None, name: str | None = None):
        if not (found := _ADDRESS.fullmatch(site_url(url))):
            raise InputError(
                f"{site_url(url)} is not the address of an ORES model. Write it as "
                "https://HOST/v3/scores/WIKI, or with /MODEL after that."
            )
        self.url, self.wiki, self.model = found["base"], found["wiki"], found["model"] or "damaging"
        self.name, self.threshold = name or f"{self.wiki} {self.model}", threshold
        self._listed: set[str] = set()
        self._faults: dict[str, str] = {}

    @property
    def caveats(self) -> list[str]:  # type: ignore[override]
        caveats = []
        if others := sorted(n for n in self._listed if ".user." in n and n not in AUTHOR_FEATURES):
            caveats.append(
                f"The model also reads {', '.join(others)}, which no persona sets, so part of "
                "the real author shows through."
            )
        if self._faults:
            faults = ", ".join(
                f"{name} for {times:,}" for name, times in Counter(self._faults.values()).items()
            )
            caveats.append(f"The server gave no score for some edits: {faults}.")
        return caveats

    def rescore(self, records: Sequence[Edit], personas: Sequence[Any]) -> list[Sequence[Any]]:
        if stray := [edit.id for edit in records if not re.fullmatch("[0-9]{1,18}", edit.id)]:
            raise InputError(
                f'An ORES server scores revisions by number, and "{stray[0][:40]}" is not one. '
                f"Give edits whose ids are revision ids of {self.wiki}."
            )
        injections = [{}, *(injected(each.author) for each in personas)]
        rows: list[list[Outcome | None]] = [[] for _ in injections]
        with closing(Site(self.url)) as site:
            for ids in batched((str(int(edit.id)) for edit in records), MAX_REVISIONS):
                for row, values in zip(rows, injections, strict=True):
                    entries = self._ask(site, ids, values)
                    row += [self._outcome(each, entries[each], values) for each in ids]
        return list(rows)

    def _ask(self, site: Site, ids: list[str], values: Mapping[str, Any]) -> dict[str, _Entry]:
        asked = {"models": self.model, "revids": "|".join(dict.fromkeys(ids))}
        if values:
            asked["features"] = ""
            asked |= {name: msgspec.json.encode(each).decode() for name, each in values.items()}
        reply = site.request("GET", "/", params=asked)
        try:
            scores = msgspec.convert(reply, dict[str, _Wiki])[self.wiki].scores
            return {each: scores[each][self.model] for each in ids}
        except (msgspec.ValidationError, KeyError) as error:
            raise ModelError(
                f"{self.url} did not answer as ORES does for a model of true and false, such as "
                f'"damaging". Check the address and the model\'s name.'
            ) from error

    def _outcome(self, revision: str, entry: _Entry, values: Mapping[str, Any]) -> Outcome | None:
        if entry.score is None or "true" not in entry.score.probability:
            self._faults.setdefault(revision, (entry.error or _Fault()).type[:40])
            return None
        if values:
            self._check_injection(entry.features, values)
        score, flagged = entry.score.probability["true"], entry.score.prediction
        if self.model == "goodfaith":
            score, flagged = 1 - score, not flagged
        return Outcome.of(score, flagged if self.threshold is None else score >= self.threshold)

    def _check_injection(self, used: Mapping[str, Any] | None, values: Mapping[str, Any]) -> None:
        """A server that ignores injection would pass as one whose model ignores the author."""
        if not used or any(used.get(name, value) != value for name, value in values.items()):
            raise ModelError(
                f"{self.url} did not list the injected author features as the ones that it used, "
                "so it cannot be audited. Lift Wing, for one, takes no injection."
            )
        self._listed.update(used)


def injected(author: Author) -> dict[str, bool | int]:
    """The author's features, as ORES types them."""
    features = author_features(author).items()
    return {name: int(each) if name == ACCOUNT_AGE else bool(each) for name, each in features}
