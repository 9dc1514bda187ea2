"""Edits whose every score can be worked out by hand."""

from evenhand.edits import Author, Edit

AUTHORS = {
    "anonymous": Author(name="198.51.100.7", anonymous=True),
    "newcomer": Author(name="Nia", anonymous=False, account_age_seconds=7200, groups=()),
    "established": Author(name="Olu", anonymous=False, account_age_seconds=9e7, groups=()),
}


def edit(number, merit, *, damaging=None, author=None, page=None, added="It is brewed."):
    """``merit`` is the score that a model blind to the author gives it."""
    return Edit(
        id=str(number),
        page=page or f"Page {number}",
        comment=str(merit),
        old_text="Tea is a drink.",
        new_text=f"Tea is a drink. {added}",
        author=AUTHORS.get(author),
        damaging=damaging,
    )


def ladder():
    """100 good edits evenly from 0 to 0.5, and 100 damaging ones from 0.4 to 0.9."""
    authors = list(AUTHORS)
    return [
        edit(at, 0.4 * bad + (at % 100 + 0.5) / 200, damaging=bad, author=authors[at % 3])
        for at, bad in enumerate([False] * 100 + [True] * 100)
    ]


def blind(edit):
    return float(edit.comment)


def biased(edit):
    """Adds 0.1 for an anonymous author, which flags 20 more of the ladder's good edits."""
    return blind(edit) + 0.1 * bool(edit.author and edit.author.anonymous)


def kinds(model):
    return {(finding.kind, finding.persona or finding.group) for finding in model.findings}
