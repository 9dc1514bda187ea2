"""What the operator chose, checked before anything starts."""

import ipaddress
import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.errors import InputError
from evenhand.files.remote import origin_of, site_url
from evenhand.service.names import LONGEST_NAME, source_name

TOKEN_VARIABLE = "EVENHAND_TOKEN"
WEBHOOK_VARIABLE = "EVENHAND_WEBHOOK_SECRET"
SHORTEST_TOKEN = 16
_WIKI_ID = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path
    host: str = "127.0.0.1"
    port: int = 8765
    public_urls: Sequence[str] = ()
    """The addresses that people and wikis reach the service by, if it has a name or a proxy."""
    wikis: Mapping[str, str] = field(default_factory=dict)
    """Each wiki's api.php, by source."""
    forums: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each forum's address, or those of some of its categories, by source."""
    models: Sequence[tuple[str | None, str]] = ()
    """A source and its model. With no source, the model serves its whole kind."""
    open_ores: bool = False
    embed_origins: Sequence[str] = ()
    poll_seconds: float = 15
    auto_post: bool = False
    daily_cap: int = 20
    rules: Path | None = None
    writer: str | None = None
    """A trained generator's file, or "default", which lets the default writer be downloaded."""
    upload_megabytes: int = 2048
    token: str = field(default_factory=lambda: os.environ.get(TOKEN_VARIABLE, ""), repr=False)
    webhook_secret: str = field(
        default_factory=lambda: os.environ.get(WEBHOOK_VARIABLE, ""), repr=False
    )

    def __post_init__(self) -> None:
        for wiki in self.wikis:
            _check_wiki_id(wiki)
        forums = {source_name(name): urls for name, urls in self.forums.items()}
        models = [(name and source_name(name), model) for name, model in self.models]
        object.__setattr__(self, "forums", forums)
        object.__setattr__(self, "models", models)
        if shared := self.wikis.keys() & self.forums.keys():
            raise InputError(f'A wiki and a forum are both named "{shared.pop()}". Rename one.')
        for url in (*self.public_urls, *self.embed_origins):
            site_url(url)
        for url in self.public_urls:
            if site_url(url) != origin_of(url):
                raise InputError(f"--public-url {url} has a path. Give the service its own host.")
        exposed = self.public_urls[0] if self.public_urls else None
        exposed = exposed if is_loopback(self.host) else self.host
        if (exposed or self.token) and len(self.token) < SHORTEST_TOKEN:
            raise InputError(
                (f"Serving on {exposed} needs a token. " if exposed else "")
                + f"Set {TOKEN_VARIABLE} to at least {SHORTEST_TOKEN} random characters, "
                "such as the output of: openssl rand -hex 24"
            )


def _check_wiki_id(wiki: str) -> None:
    """The ORES extension takes it from LocalSettings.php, and puts it into addresses as it is."""
    if not _WIKI_ID.fullmatch(wiki):
        raise InputError(
            f'"{wiki[:80]}" cannot be a wiki\'s id, which its ORES extension also uses. Use up to '
            f'{LONGEST_NAME} of A-Z, a-z, 0-9, ".", "_" and "-", as in "{name_for_source(wiki)}".'
        )


def name_for_source(text: str) -> str:
    """A name in plain ASCII for a followed site, from its address."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"[^\w.-]+", "-", plain, flags=re.ASCII).strip("._-")[:LONGEST_NAME] or "import"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
