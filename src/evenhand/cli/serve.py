"""``evenhand serve``."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import quote

import typer

from evenhand.cli.flags import DATA, Data
from evenhand.errors import InputError
from evenhand.terminal import say

if TYPE_CHECKING:
    from evenhand.service.service import Service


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
    from evenhand.service.settings import Settings

    settings = Settings(
        host=host,
        port=port,
        data=data,
        wikis=_wikis(wikis or []),
        forums=_forums(forums or []),
        models=[(None, each) if os.path.isfile(each) else _named(each) for each in models or []],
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
    server.serve(settings, _announce)


def _named(option: str) -> tuple[str | None, str]:
    name, equals, value = option.partition("=")
    return (name, value) if equals and "/" not in name else (None, option)


def _wikis(options: list[str]) -> dict[str, str]:
    wikis: dict[str, str] = {}
    for name, url in map(_named, options):
        if not name:
            raise InputError("Give each wiki an id: --wiki mywiki=https://example.org/w/api.php")
        if wikis.setdefault(name, url) != url:
            raise InputError(f'Two wikis have the id "{name}". Give each its own.')
    return wikis


def _forums(options: list[str]) -> dict[str, list[str]]:
    """Categories of one site make one source, so that no topic can be nudged from two."""
    from evenhand.service.settings import name_for_source
    from evenhand.threads.readers.live import parse_address

    names: dict[str, str] = {}
    sites: dict[str, list[str]] = {}
    for name, url in map(_named, options):
        site, _, topic = parse_address(url)
        if topic:
            raise InputError(f"{url} is one topic. Give --forum a site or a category.")
        if name and names.setdefault(site, name) != name:
            raise InputError(f"{site} has two ids. Its categories share one queue: keep one id.")
        sites.setdefault(site, []).append(url)
    forums = {
        names.get(site) or name_for_source(site.partition("//")[2]): urls
        for site, urls in sites.items()
    }
    if len(forums) < len(sites):
        raise InputError("Two forums have one id. Give each its own, as --forum ID=URL.")
    return forums


def _announce(service: Service, url: str) -> None:
    from evenhand.files.remote import LOGINS_VARIABLE, login_for
    from evenhand.service.ores.routes import extension_settings
    from evenhand.service.settings import WEBHOOK_VARIABLE
    from evenhand.service.store import sources

    settings = service.settings
    for wiki in settings.wikis:
        say(f"To point the ORES extension of {wiki} here, add this to its LocalSettings.php:\n")
        say(extension_settings(service, wiki, url))
    if settings.wikis and settings.token and not settings.open_ores:
        say("The extension cannot send the token. For it to work, add --open-ores.")
    for forum in settings.forums:
        posting = "posted automatically" if settings.auto_post else "posted once they are approved"
        if not login_for(service.source(forum).url or ""):
            posting = f"only proposed, as {LOGINS_VARIABLE} has no API key for it"
        say(f"Following the forum {forum}. Its nudges are {posting}.")
        if settings.webhook_secret:
            base = settings.public_urls[0].rstrip("/") if settings.public_urls else url
            say(f"Its webhook, signed with {WEBHOOK_VARIABLE}, goes to {base}/hooks/{quote(forum)}")
    with service.store.read() as db:
        for name, model in settings.models:
            if name and not sources.find(db, name):
                say(f'No source is named "{name}" yet. An import of that name will use {model}.')
    say(f"Serving on {url}, with data in {settings.data}. Ctrl-C stops it.")
