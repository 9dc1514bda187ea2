"""Debian's real MediaWiki, on SQLite and loopback."""

import contextlib
import os
import signal
import subprocess
from pathlib import Path

import httpx

from harness.service import eventually, free_port

INSTALLED = Path(os.environ.get("MEDIAWIKI", "/usr/share/mediawiki"))
ADMIN_PASSWORD = "a long password for the test wiki"
BOT_PASSWORD = "0123456789abcdefghijklmnopqrstuv"
SETTINGS = """
$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false;
$wgRateLimits = [];
$wgJobRunRate = 0;
$wgAPIMaxResultSize = 100000;
$wgCacheDirectory = __DIR__ . '/cache';
$wgPasswordDefault = 'B';
$wgGroupPermissions['sysop']['deleterevision'] = true;
$wgGroupPermissions['sysop']['suppressrevision'] = true;
$wgGroupPermissions['*']['read'] = !file_exists(__DIR__ . '/private');
"""


class MediaWiki:
    def __init__(self, folder):
        assert INSTALLED.exists(), (
            "Run: apt install mediawiki php-cli php-sqlite3 php-curl php-intl"
        )
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/api.php"
        self.login = f"{self.url}=Admin@evenhand:{BOT_PASSWORD}"
        self.env = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}
        self.maintain(
            "install.php",
            *("--dbtype=sqlite", f"--dbpath={folder}/db", f"--confpath={folder}", "--scriptpath="),
            *(f"--server=http://127.0.0.1:{self.port}", f"--pass={ADMIN_PASSWORD}"),
            *("--skins=Vector", "TestWiki", "Admin"),
        )
        with (folder / "LocalSettings.php").open("a") as settings:
            settings.write(SETTINGS)
        grants = "--grants=basic,viewdeleted"
        self.maintain("createBotPassword.php", "--appid=evenhand", grants, "Admin", BOT_PASSWORD)

    def maintain(self, script, *arguments):
        command = ["php", INSTALLED / "maintenance" / script, *arguments]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def __enter__(self):
        self.start()
        self.visitor, self.admin = httpx.Client(timeout=120), httpx.Client(timeout=120)
        token = self.call(self.admin, action="query", meta="tokens", type="login")
        login = {"username": "Admin", "password": ADMIN_PASSWORD, "loginreturnurl": self.url}
        token = token["query"]["tokens"]["logintoken"]
        self.call(self.admin, action="clientlogin", logintoken=token, **login)
        tokens = self.call(self.admin, action="query", meta="tokens", type="csrf|patrol")
        self.tokens = tokens["query"]["tokens"]
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(
            ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{self.port}", "-t", INSTALLED],
            env=self.env | {"PHP_CLI_SERVER_WORKERS": "2"},
            stderr=subprocess.DEVNULL,
            process_group=0,
        )

        def answers():
            with contextlib.suppress(httpx.TransportError):
                return httpx.get(self.url, params={"action": "query", "format": "json"}, timeout=60)

        eventually(answers)

    def stop(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def call(self, client, **parameters):
        reply = client.post(self.url, data=parameters | {"format": "json", "formatversion": 2})
        assert "error" not in reply.json(), reply.text
        return reply.json()

    def act(self, action, **parameters):
        """As the administrator."""
        token = self.tokens["patroltoken" if action == "patrol" else "csrftoken"]
        return self.call(self.admin, action=action, token=token, **parameters)

    def edit(self, title, text, *, admin=False, summary=""):
        """The new revision's id. By default, nobody is logged in."""
        change = {"title": title, "text": text, "summary": summary}
        if admin:
            return self.act("edit", **change)["edit"]["newrevid"]
        return self.call(self.visitor, action="edit", token="+\\", **change)["edit"]["newrevid"]

    def save_all(self, texts):
        """Many pages at once, by title, far faster than through the API."""
        files = {self.folder / f"{title}.txt": text for title, text in texts.items()}
        for file, text in files.items():
            file.write_text(text, encoding="utf-8")
        self.maintain("importTextFiles.php", "--rc", "--overwrite", *files)

    def hide(self, revision, parts="content", **parameters):
        self.act("revisiondelete", type="revision", ids=revision, hide=parts, **parameters)

    @contextlib.contextmanager
    def private(self):
        (self.folder / "private").touch()
        try:
            yield
        finally:
            (self.folder / "private").unlink()
