"""``evenhand serve``."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.cli.flags import DATA, Data
from evenhand.terminal import say


def _option(name: str, metavar: str, help_text: str, **limits: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=help_text, **limits)


def serve(
    host: Annotated[
        str, _option("--host", "HOST", "Any address but loopback needs EVENHAND_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, _option("--port", "PORT", "0 takes a free one.", min=0, max=65535)] = 8765,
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
