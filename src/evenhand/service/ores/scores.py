"""One revision's entry in a reply: its score or its error, under any injected values."""

from collections.abc import Mapping
from math import isnan
from typing import Any

from msgspec.structs import replace

from evenhand.edits import AUTHOR_FEATURES, Edit, EditScorer, author_features
from evenhand.edits.model.authors import ACCOUNT_AGE
from evenhand.errors import InputError
from evenhand.service.refusals import Forbidden

INJECTED_PREFIXES = ("feature.", "datasource.")
_DATASOURCES = {
    "datasource.revision.text": "new_text",
    "datasource.revision.parent.text": "old_text",
    "datasource.revision.comment": "comment",
}
# The extension's column holds three decimals, and cannot store 1.000.
_LEAST, _MOST = 0.001, 0.999


def _names(scorer: EditScorer) -> dict[str, str]:
    """Each of the model's features, by the name that it has here."""
    own = [*scorer.features(Edit(old_text="", new_text="")), *AUTHOR_FEATURES]
    return {_public(name): name for name in own}


def _public(name: str) -> str:
    return name if name in AUTHOR_FEATURES else f"feature.{name}"


def check_names(scorer: EditScorer, injected: set[str], *, private: bool) -> None:
    """ORES ignores a misspelt name, and so makes an audit look fairer than the model is."""
    if private and injected & _DATASOURCES.keys():
        # The features of a guessed text against the real one would tell how good the guess was.
        raise Forbidden("With --open-ores, a wiki that is read with a login takes no texts.")
    if injected and (unknown := injected - _names(scorer).keys() - _DATASOURCES.keys()):
        raise InputError(
            f'This model has no "{min(unknown)[:80]}". Add "features" to a request to list its '
            f"features. It also takes {', '.join(_DATASOURCES)}."
        )


def scored(
    scorer: EditScorer, revision: int, edit: Edit | None, injected: Mapping[str, Any], listed: bool
) -> dict[str, Any]:
    if edit is None:
        # The extension fails its whole job on any other type of error, TextDeleted included.
        return _error(
            "RevisionNotFound",
            f"RevisionNotFound: Could not find revision ({{revision}}:{revision}), "
            "or its text is hidden",
        )
    for name, value in injected.items():
        number = value is None or (isinstance(value, int | float) and abs(value) < 1e15)
        if not (isinstance(value, str) if name in _DATASOURCES else number):
            wanted = "a string" if name in _DATASOURCES else "a number, true, false or null"
            return _error("ValueError", f"{name} must be {wanted}")
        if name == ACCOUNT_AGE and (value or 0) < 0:
            return _error("ValueError", f"{name} cannot be negative")
    edit = replace(edit, **{own: injected[k] for k, own in _DATASOURCES.items() if k in injected})
    values = {
        name if name in AUTHOR_FEATURES else name.removeprefix("feature."): value
        for name, value in injected.items()
        if name not in _DATASOURCES
    }
    score = scorer.score_with(edit, values)
    damage = min(max(score.probability, _LEAST), _MOST)
    entry: dict[str, Any] = {
        "score": {"prediction": score.flagged, "probability": {"false": 1 - damage, "true": damage}}
    }
    if listed:
        author = {k: None if isnan(v) else v for k, v in author_features(edit.author).items()}
        features = scorer.features(edit) | author | values
        entry["features"] = {_public(name): value for name, value in features.items()}
    return entry


def _error(type_: str, message: str) -> dict[str, Any]:
    return {"error": {"message": message, "type": type_}}
