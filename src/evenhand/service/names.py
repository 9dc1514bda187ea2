"""What a source may be called."""

import re
import unicodedata

from evenhand.errors import InputError

LONGEST_NAME = 64
# The app's page uses both patterns too, so they must be valid in JavaScript.
# A slash would end the name in a route, ":" in a note's key, and "=" in --model SOURCE=MODEL.
# The rest are control characters, and those that are invisible or reorder the text around them.
BARRED = re.compile(
    r"[/\\:=\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff]+"
)
ENDING = re.compile(r"\.\w+(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)


def normalised(name: str) -> str:
    """One spelling for names that look the same: composed accents, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def source_name(text: str) -> str:
    """The name that someone typed, normalised, if a source may have it."""
    if (name := normalised(text)) != (nearest := _nearest(name)):
        raise InputError(
            f"A source's name holds 1 to {LONGEST_NAME} characters, not only dots, and none of "
            f'/ \\ : = or control characters. Try "{nearest}".'
        )
    return name


def name_for_file(file_name: str) -> str:
    """The file's name without its format's ending: "cafe.jan" for cafe.jan.csv.gz."""
    return _nearest(normalised(ENDING.sub("", re.split(r"[/\\]", file_name)[-1])))


def ascii_name(text: str) -> str:
    """A name in plain ASCII, as for a followed site from its address."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"[^\w.-]+", "-", plain, flags=re.ASCII).strip("._-")[:LONGEST_NAME] or "import"


def named(flag: str) -> tuple[str | None, str]:
    """The two parts of a flag's [NAME=]VALUE."""
    name, equals, value = flag.partition("=")
    return (name, value) if equals and "/" not in name else (None, flag)


def _nearest(name: str) -> str:
    name = BARRED.sub("-", name)[:LONGEST_NAME].strip()
    # Browsers drop "." and ".." from an address.
    return name if name.strip(".") else "import"
