"""What the operator chose, checked before anything starts."""

import ipaddress
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.errors import InputError
from evenhand.files.remote import origin_of, site_url
from evenhand.service.names import source_name

TOKEN_VARIABLE = "EVENHAND_TOKEN"
SHORTEST_TOKEN = 16


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path
    host: str = "127.0.0.1"
    port: int = 8765
    public_urls: Sequence[str] = ()
    """The addresses that people and wikis reach the service by, if it has a name or a proxy."""
    models: Sequence[tuple[str | None, str]] = ()
    """A source and its model. With no source, the model serves its whole kind."""
    poll_seconds: float = 15
    upload_megabytes: int = 2048
    token: str = field(default_factory=lambda: os.environ.get(TOKEN_VARIABLE, ""), repr=False)

    # The features' flags, as they were typed. Each feature reads its own.
    wikis: Sequence[str] = ()
    open_ores: bool = False
    forums: Sequence[str] = ()
    auto_post: bool = False
    daily_cap: int = 20
    rules: Path | None = None
    embed_origins: Sequence[str] = ()
    writer: str | None = None

    def __post_init__(self) -> None:
        models = [(name and source_name(name), model) for name, model in self.models]
        object.__setattr__(self, "models", models)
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


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
