"""``evenhand demo``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli.terminal import say
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.service.running import Service


def demo(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="Write the samples and their three reports here, and start no app.",
        ),
    ] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
    port: Annotated[
        int,
        typer.Option("--port", metavar="PORT", help="0 takes a free one.", min=0, max=65535),
    ] = 0,
) -> None:
    """Open the web app, filled with small samples of edits, threads and reviews."""
    if folder:
        _write_reports(folder, show)
    else:
        _serve(port, show)


def _serve(port: int, show: bool) -> None:
    import signal

    from evenhand.files.spill import temporary_folder
    from evenhand.service import server
    from evenhand.service.settings import Settings
    from evenhand.service.web.samples import import_samples
    from evenhand.service.worker import Work

    def ready(service: Service, url: str) -> None:
        # Not as a job, since the first page should find the queues full.
        import_samples(Work(None, service.models))
        say(f"The demo is at {url}. Ctrl-C stops it, and drops its data.")
        say("To keep your imports and verdicts, use: evenhand serve")
        if show:
            _open(url)

    # So that being told to stop also drops the data.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with temporary_folder() as data:
        # The data is thrown away and the address is loopback, so no token guards it.
        server.serve(Settings(data=data, port=port, token=""), ready)


def _write_reports(folder: Path, show: bool) -> None:
    from evenhand.files.atomic import atomic
    from evenhand.files.log import ReadLog
    from evenhand.reports import write_scores
    from evenhand.service.kinds import KIND_NAMES, kind_named
    from evenhand.service.web.samples import FOLDER
    from evenhand.threads import ThreadScorer, newest_post

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Give another folder.") from error
    copies = {folder / each.name: each.read_bytes() for each in FOLDER.iterdir() if each.is_file()}
    for copy, content in copies.items():
        if copy.exists() and (not copy.is_file() or copy.read_bytes() != content):
            raise InputError(f"{copy} exists, and is not our sample. Give an empty folder.")
    for copy, content in copies.items():
        with atomic(copy) as file:
            file.write(content)
    for kind in map(kind_named, KIND_NAMES):
        scorer, report = kind.scorer_type.load(), folder / f"{kind.name}.html"
        log, source = ReadLog(), "A model-written sample"
        records = list(kind.read(FOLDER / f"{kind.name}.jsonl", log=log))
        if isinstance(scorer, ThreadScorer):
            scorer = scorer.with_options(now=max(filter(None, map(newest_post, records))))
        scored = scorer.stream(records)
        write_scores(report, kind, scored, card=scorer.card, source=source, log=log)
        print(report)
        if show:
            _open(report.resolve().as_uri())


def _open(url: str) -> None:
    """A browser that runs in the terminal would block us, so it gets a thread of its own."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(url,)).start()
