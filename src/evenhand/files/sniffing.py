"""What a file's head shows of its format."""

import re

from evenhand.files.inputs import UnpackedFile

_XML_ROOT = re.compile(
    r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!(?i:DOCTYPE)\s+)?(?:\w+:)?(\w+)", re.DOTALL
)
_JSON_PART = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*:)?|[{}]')


def xml_root(file: UnpackedFile) -> str | None:
    """The name of the root element in lower case, or None if this is not XML."""
    found = _XML_ROOT.match(file.start)
    return found[1].lower() if found else None


def is_json(file: UnpackedFile) -> bool:
    """Whether this looks like JSON or JSON Lines."""
    return bool(re.match(r'(?:\[\s*)*(?:\{\s*["}]|\])', file.start)) or (
        file.suffix in (".json", ".jsonl", ".ndjson") and bool(file.start)
    )


def has_key(file: UnpackedFile, names: str) -> bool:
    """Whether the head of a JSON file holds a key that matches the pattern ``names``."""
    return bool(re.search(rf'(?<!\\)"(?:{names})"\s*:', file.start))


def first_fields(file: UnpackedFile) -> set[str]:
    """The keys of the first JSON object itself, or else the first line's words."""
    if not is_json(file):
        return set(re.findall(r"\w+", file.start.partition("\n")[0].lower()))
    fields, depth = set(), 0
    for part in _JSON_PART.finditer(file.start):
        depth += (part[0] == "{") - (part[0] == "}")
        if part[2] and depth == 1:
            fields.add(part[1])
        elif not depth:
            break
    return fields
