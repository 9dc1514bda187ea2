"""The service's writer. No request can start a download that the operator did not ask for."""

from functools import cache

from evenhand.reviews import ReviewScorer
from evenhand.reviews.writing import Writer, download
from evenhand.service.refusals import Conflict


def writer_for(labeller: ReviewScorer, choice: str | None) -> Writer:
    """``choice`` is the operator's ``--writer``."""
    if choice is None and not download.folder_of(download.DEFAULT_BASE).is_dir():
        raise Conflict(
            "Suggestions need a language model, which is not on this machine yet. Start the "
            "service with --writer default, which lets it download one."
        )
    generator = None if choice == "default" else choice
    writer = _loaded(generator)
    if generator and not set(writer.aspects).issuperset(labeller.aspects):
        raise Conflict(
            f"The service's writer knows only these aspects: {', '.join(writer.aspects)}. "
            "Choose the labeller that it learnt from."
        )
    return writer.using(labeller)


@cache
def _loaded(generator: str | None) -> Writer:
    return Writer.load(generator=generator)
