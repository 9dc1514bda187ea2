"""The commands about the service: ``serve``, ``demo``, ``backup`` and ``restore``."""

import os
import signal
import threading
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.cli.verbs import output_flag
from evenhand.errors import InputError
from evenhand.terminal import say

Data = Annotated[
    Path, typer.Option("--data", metavar="FOLDER", help="Where the database and models are kept.")
]
Port = Annotated[
    int, typer.Option("--port", metavar="PORT", help="0 takes a free one.", min=0, max=65535)
]
DATA = Path("evenhand-data")
File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")]


def _option(name: str, metavar: str, help_text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, **limits)


def serve(
    host: Annotated[
        str, _option("--host", "HOST", "Any address but loopback needs EVENHAND_TOKEN.")
    ] = "127.0.0.1",
    port: Port = 8765,
    data: Data = DATA,
    wikis: Annotated[
        list[str] | None, _option("--wiki", "ID=API_URL", "Follow a wiki, and answer it as ORES.")
    ] = None,
    forums: Annotated[
        list[str] | None,
        _option("--forum", "[ID=]URL", "Follow a Discourse site, or one of its categories."),
    ] = None,
    models: Annotated[
        list[str] | None,
        _option("--model", "[SOURCE=]MODEL", "A model for one source, or for its whole kind."),
    ] = None,
    public_urls: Annotated[
        list[str] | None,
        _option("--public-url", "URL", "The service's address, if it has a name or a proxy."),
    ] = None,
    open_ores: Annotated[
        bool, typer.Option("--open-ores", help="Answer the ORES routes without the token.")
    ] = False,
    embed_origins: Annotated[
        list[str] | None,
        _option("--embed-origin", "URL", "Open the writing routes to this site's pages."),
    ] = None,
    writer: Annotated[
        str | None,
        _option("--writer", "MODEL", 'A trained writer, or "default" to download the usual one.'),
    ] = None,
    auto_post: Annotated[
        bool, typer.Option("--auto-post", help="Post nudges without waiting for approval.")
    ] = False,
    daily_cap: Annotated[
        int, _option("--daily-cap", "N", "The most nudges on a forum in 24 hours.", min=0)
    ] = 20,
    rules: Annotated[Path | None, _option("--rules", "TOML", "Your own rules for nudges.")] = None,
    poll_seconds: Annotated[
        float,
        _option(
            "--poll",
            "SECONDS",
            "The time between looks at each site. A forum is asked for new posts at every fourth.",
            min=0.05,
        ),
    ] = 15,
    upload_megabytes: Annotated[
        int, _option("--max-upload", "MB", "The largest import.", min=1)
    ] = 2048,
) -> None:
    """Keep ranked queues, follow live wikis and forums, and answer over HTTP.

    Keys come from the environment: EVENHAND_TOKEN for the service itself, EVENHAND_LOGINS as
    "ADDRESS=USER:KEY" for each site, and EVENHAND_WEBHOOK_SECRET for a forum's webhook.
    """
    from evenhand.service import server
    from evenhand.service.names import named
    from evenhand.service.service import Service
    from evenhand.service.settings import Settings

    def announce(service: Service, url: str) -> None:
        for line in service.announcement(url):
            say(line)

    settings = Settings(
        host=host,
        port=port,
        data=data,
        wikis=wikis or [],
        forums=forums or [],
        models=[(None, each) if os.path.isfile(each) else named(each) for each in models or []],
        public_urls=public_urls or [],
        open_ores=open_ores,
        embed_origins=embed_origins or [],
        auto_post=auto_post,
        daily_cap=daily_cap,
        rules=rules,
        writer=writer,
        poll_seconds=poll_seconds,
        upload_megabytes=upload_megabytes,
    )
    server.serve(settings, announce)


def demo(
    folder: Annotated[
        Path | None,
        output_flag("FOLDER", "Write the samples and their reports here, and start no app."),
    ] = None,
    show: Annotated[bool, typer.Option("--open/--no-open", help="Open a browser.")] = True,
    port: Port = 0,
) -> None:
    """Open the web app, filled with a small sample of each kind."""
    if folder:
        _write_reports(folder, show)
    else:
        _serve_samples(port, show)


def _serve_samples(port: int, show: bool) -> None:
    from evenhand.files.disk import temporary_folder
    from evenhand.service import server
    from evenhand.service.jobs.importing import import_samples
    from evenhand.service.jobs.worker import JobContext
    from evenhand.service.service import Service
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
    import webbrowser

    threading.Thread(target=webbrowser.open, args=(url,)).start()


def backup(file: File, data: Data = DATA) -> None:
    """Copy the service's database and models into one private file. The service may be running."""
    from evenhand.service.backup import back_up

    made = back_up(data, file)
    for name in made.missing:
        say(f"{data / name} is missing, so the backup lacks that model.")
    say(f"Saved {_contents(made.models)} to {file}.")


def restore(file: File, data: Data) -> None:
    """Check a backup, and put it in a data folder. What the folder held is set aside."""
    from evenhand.service import backup

    made, replaced = backup.restore(file, data)
    say(f"Restored {_contents(made.models)} to {data}, as of {made.created:%Y-%m-%d %H:%M} UTC.")
    if replaced:
        say(f"What the folder held is in {replaced}. Delete that once you are sure.")


def _contents(models: int) -> str:
    return "the database" + f" and {models:,} model{'s' * (models > 1)}" * bool(models)
