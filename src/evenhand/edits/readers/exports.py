"""The revisions in a MediaWiki XML export, schemas 0.3 to 0.11."""

import html
import re
from collections.abc import Iterator
from typing import Any

from evenhand.edits.records import Author, Revision, is_anonymous
from evenhand.files.dates import parse_date
from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import xml_root
from evenhand.files.xml import elements

_TITLE = re.compile(rb"<title>([^<]{0,2000})</title>")
_SHA1_OF_NOTHING = "phoiac9h4m842xq45sp7s6u21eteeq1"


def why_unusable(file: UnpackedFile) -> str | None:
    """The cause, if this is a kind of export that holds no edits."""
    head, cure = file.start, "Use a pages-meta-history dump, or Special:Export with full history."
    if "<logitem>" in head and "<revision>" not in head:
        return f"{file.name} is a logging dump, which has no revisions. {cure}"
    stubs = re.search(r'<text\b[^>]*\b(?:id="|bytes="[1-9])[^>]*/>', head)
    if stubs and not re.search(r"<text\b[^>]*(?<!/)>", head):
        return f"{file.name} is a stub dump, which has no text. {cure}"
    return None


def page_titles(file: UnpackedFile) -> set[str]:
    """The titles in an export, found without parsing it. Any other file has none."""
    if xml_root(file) != "mediawiki":
        return set()
    titles, tail = set[bytes](), b""
    while chunk := file.stream.read(1 << 20):
        # Without its zeros, ASCII in UTF-16 reads as it does in UTF-8.
        chunk = tail + chunk.replace(b"\0", b"")
        titles.update(_TITLE.findall(chunk))
        tail = chunk[-2100:]
    return {html.unescape(title.decode(errors="replace")) for title in titles}


def read_export(file: UnpackedFile, log: ReadLog) -> Iterator[Revision]:
    """Every revision, in the file's order."""
    log.read_as("a MediaWiki export")
    base, namespaces = "", dict[str, int]()
    page, title, namespace = None, "", 0
    for element in elements(file, ["siteinfo", "page", "revision", "logitem"], log):
        tag = element.tag.rpartition("}")[2]
        if tag == "siteinfo":
            base = (element.findtext("{*}base") or "").strip()
            namespaces = {
                each.text: number
                for each in element.iter("{*}namespace")
                if (number := _number(each.get("key"))) is not None
            }
        if tag != "revision":
            continue
        if element.getparent() is not page:
            page = element.getparent()
            title = page.findtext("{*}title") or ""
            stated = _number(page.findtext("{*}ns"))
            prefix = title.partition(":")[0] if ":" in title else ""
            namespace = namespaces.get(prefix, 0) if stated is None else stated
        parts = {child.tag.rpartition("}")[2]: child for child in element}
        revision_id = _content(parts.get("id")).strip()
        if not revision_id or "text" not in parts:
            lacks = "text" if revision_id else "id"
            log.skip(f"{file.name}, line {element.sourceline}", f"the revision has no <{lacks}>")
            continue
        comment = parts.get("comment")
        query = f"{'&' if '?' in base else '?'}diff=prev&oldid={revision_id}"
        yield Revision(
            id=revision_id,
            page=title,
            text=_text(parts["text"], _content(parts.get("sha1"))),
            wiki="".join(base.split("/")[2:3]),
            parent_id=_content(parts.get("parentid")).strip() or None,
            namespace=namespace,
            created=parse_date(_content(parts.get("timestamp"))),
            comment=None if comment is not None and comment.get("deleted") else _content(comment),
            author=_author(parts.get("contributor")),
            url=base + query if base.startswith(("http://", "https://")) else None,
        )


def _content(element: Any) -> str:
    return "" if element is None else element.text or ""


def _number(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch(r"\s*-?\d{1,9}\s*", text) else None


def _text(element: Any, sha1: str) -> str | None:
    """None for text that is hidden, or that is missing although its size or checksum is given."""
    if element.get("deleted"):
        return None
    text: str = element.text or ""
    lost = element.get("bytes", "0") != "0" or sha1 not in ("", _SHA1_OF_NOTHING)
    return None if not text and lost else text


def _author(element: Any) -> Author | None:
    if element is None or element.get("deleted"):
        return None
    if name := element.findtext("{*}username"):
        return Author(name=name, anonymous=is_anonymous(name))
    # Early imports put names such as "Conversion script" here.
    name = element.findtext("{*}ip")
    return Author(name=name, anonymous=is_anonymous(name) or None) if name else None
