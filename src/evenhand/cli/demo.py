"""``evenhand demo``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.errors import InputError
from evenhand.terminal import say

if TYPE_CHECKING:
    from evenhand.service.service import Service


def demo(
    folder: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="Write the samples and their reports here, and start no app.",
        ),
    ] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
    port: Annotated[
        int,
        typer.Option("--port", metavar="PORT", help="0 takes a free one.", min=0, max=65535),
    ] = 0,
) -> None:
    """Open the web app, filled with a small sample of each kind."""
    if folder:
        _write_reports(folder, show)
    else:
        _serve(port, show)


def _serve(port: int, show: bool) -> None:
    import signal

    from evenhand.files.disk import temporary_folder
    from evenhand.service import server
    from evenhand.service.jobs.importing import import_samples
    from evenhand.service.jobs.worker import JobContext
    from evenhand.service.settings import Settings

    def ready(service: Service, url: str) -> None:
        # Not as a job, since the first page should find the queues full.
        import_samples(JobContext(None, service.models))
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
    from evenhand import registry, verbs
    from evenhand.files.atomic import atomic
    from evenhand.reports import write_scores

    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Give another folder.") from error
    copies = {folder / n: path.read_bytes() for n, path in registry.shipped("samples/*").items()}
    for copy, content in copies.items():
        if copy.exists() and (not copy.is_file() or copy.read_bytes() != content):
            raise InputError(f"{copy} exists, and is not our sample. Give an empty folder.")
    for copy, content in copies.items():
        with atomic(copy) as file:
            file.write(content)
    for kind in registry.kind_names():
        report, source = folder / f"{kind}.html", "A model-written sample"
        with verbs.score(kind, registry.sample_of(kind), jobs=1) as scored:
            card = scored.scorer.card
            write_scores(report, scored.kind, scored, card=card, source=source, log=scored.log)
        print(report)
        if show:
            _open(report.resolve().as_uri())


def _open(url: str) -> None:
    """A browser that runs in the terminal would block us, so it gets a thread of its own."""
    import threading
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(url,)).start()
