"""Whether a file may hold reviews. Any table may."""

from evenhand.files.inputs import UnpackedFile
from evenhand.files.sniffing import first_fields, has_key, is_json, xml_root
from evenhand.formats import Claim, Formats

_REVIEW_KEYS = r"(?i:stars?|(?:star ?)?rating|review[\w ]*)"


def _claim(file: UnpackedFile) -> Claim:
    if xml_root(file):
        found = False
    elif is_json(file):
        found = "text" in first_fields(file) or has_key(file, _REVIEW_KEYS)
    else:
        found = file.suffix in (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")
    return Claim.PERHAPS if found else Claim.NO


FORMATS = Formats(
    contents="reviews",
    listed="a table, JSON Lines or Google's Takeout export",
    claim=_claim,
    outputs=[
        {"id", "segments", "columns"},
        {"id", "aspect", "sentiment", "confidence", "segment"},
        {"model", "micro_f1", "macro_f1"},
    ],
)
