"""``evenhand demo``."""

from pathlib import Path
from typing import Annotated

import typer


def demo(
    folder: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FOLDER", help="Where to keep the three reports."),
    ] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
) -> None:
    """Score small samples of edits, threads and reviews, and open their reports."""
    import tempfile
    import webbrowser

    from evenhand import edits, reviews, threads
    from evenhand.reports import write_scores

    folder = folder or Path(tempfile.mkdtemp(prefix="evenhand-demo-"))
    folder.mkdir(parents=True, exist_ok=True)
    for kind in (edits.KIND, threads.KIND, reviews.KIND):
        [sample] = (Path(__file__).parent.parent / "samples").glob(f"{kind.name}.*")
        scorer, report = kind.scorer_type.load(), folder / f"{kind.name}.html"
        scored = scorer.stream(kind.read(sample))
        write_scores(report, kind, scored, card=scorer.card, source="a model-written sample")
        print(report)
        if show:
            webbrowser.open(report.resolve().as_uri())
