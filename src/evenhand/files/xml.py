"""Stream the records of an XML file of any size."""

from collections.abc import Iterator, Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.files import limits
from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog

CHUNK_BYTES = 256 * 1024


def elements(file: UnpackedFile, tags: Sequence[str], log: ReadLog) -> Iterator[Any]:
    """Each lxml element with one of these names, in any namespace, as it closes.

    An element is emptied and dropped when the next is asked for; its other siblings stay. A file
    that breaks off gives what it held, with a warning.
    """
    from lxml import etree

    if "<!ENTITY" in file.start.partition("]>")[0] and "<!DOCTYPE" in file.start:
        raise InputError(
            f"{file.name} declares XML entities, which no real export does and which we refuse. "
            "Export it again."
        )
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{tag}" for tag in tags],
        resolve_entities=False,
        no_network=True,
        # The limit is ours, below. libxml2's own stops at a text of 10 MB.
        huge_tree=True,
        remove_comments=True,
        remove_blank_text=False,
    )
    waiting, found, fault = 0, False, None
    while not fault:
        chunk = file.stream.read(CHUNK_BYTES)
        waiting += len(chunk)
        if waiting > limits.RECORD_BYTES:
            raise InputError(
                f"{file.name} runs for over {limits.RECORD_BYTES >> 20} MB without a record's "
                "end. Export it again."
            )
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            fault = error
            # Closing a cut file ends every open element, and half a record must not pass as one.
            if not chunk:
                break
        for _, element in parser.read_events():
            waiting, found = 0, True
            yield element
            # The parser may still be adding to the newest node's tail, so this one goes next time.
            element.clear(keep_tail=True)
            previous = element.getprevious()
            if (
                previous is not None
                and not len(previous)
                and not (previous.text or previous.attrib)
            ):
                element.getparent().remove(previous)
        if not chunk:
            break
    if fault:
        problem = f"{file.name} is cut short or damaged at line {fault.lineno}"
        if not found and file.named:
            raise InputError(f"{problem}: {fault.msg}. Export it again.")
        log.warn(f"{problem}. What came before that point was read.")
