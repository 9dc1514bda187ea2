"""Whether a file holds edits."""

from evenhand.files.inputs import UnpackedFile
from evenhand.files.sniffing import first_fields, has_key, is_json, xml_root
from evenhand.formats import Claim, Formats


def _claim(file: UnpackedFile) -> Claim:
    if root := xml_root(file):
        found = root == "mediawiki"
    elif is_json(file):
        found = has_key(file, "old_text|new_text")
    else:
        found = {"old_text", "new_text"} <= first_fields(file)
    return Claim.SURELY if found else Claim.NO


FORMATS = Formats(
    contents="wiki edits",
    listed="a MediaWiki XML export, JSON Lines or a wiki's api.php",
    claim=_claim,
    outputs=[{"id", "probability", "flagged", "reasons"}],
)
