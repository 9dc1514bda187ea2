"""Replay a real ORES server's recorded requests, and compare our replies' shapes with its own.

python -m benchmarks.service_ores --data PATH

The wiki is a real MediaWiki with the recording's history: revision 3 is damage, and 5 is hidden.
"""

import json
import tempfile
from pathlib import Path

from benchmarks import parser_for
from harness.mediawiki import MediaWiki
from harness.service import Served

OWN_NAMES = ("features", "environment", "params")
"""Objects whose keys belong to the model, and not to the protocol."""
ON_PURPOSE = {
    "revids=5|6|999": "we score an edit whose parent is hidden",
    "is_anonn": "we refuse a misspelt feature",
    "/abc/": "our 404 is JSON",
    "callback=": "we give no JSONP, which would let any page call the service",
}


def shape(value, name=""):
    if isinstance(value, dict):
        named = {key: shape(each, key) for key, each in value.items() if key != "goodfaith"}
        return "object" if name in OWN_NAMES else named
    if isinstance(value, list):
        return [shape(each) for each in value]
    return "number" if type(value) in (int, float) else type(value).__name__


def alike(one, other):
    """Null stands where a statistic is undefined or out of reach, which depends on the model."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(alike(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return bool(one) == bool(other) and all(map(alike, one, other))
    return one == other or "NoneType" in (one, other)


def main(argv=None):
    data = parser_for(__doc__).parse_args(argv).data
    recorded = json.loads((data / "edits/ores-exchanges.json").read_text())
    outcomes = []
    with tempfile.TemporaryDirectory() as folder, MediaWiki(Path(folder)) as wiki:
        page = "Otters live in rivers."
        for text in (page, "ur all dumb!!!", page, f"{page} A secret.", f"{page} They swim."):
            wiki.edit("Otter", text)
        wiki.hide(5, "content|user|comment")
        with Served(Path(folder, "service"), "--wiki", f"testwiki={wiki.url}") as served:
            for theirs in (each for each in recorded if each["url"].startswith("/v3/")):
                url = theirs["url"]
                ours = served.client.request(theirs["method"], url, data=theirs["data"])
                same = ours.status_code == theirs["status"]
                same = same and alike(shape(ours.json()), shape(theirs["body"]))
                reason = next((why for part, why in ON_PURPOSE.items() if part in url), None)
                outcomes.append("same" if same else "on purpose" if reason else "DIFFERENT")
                print(f"{outcomes[-1]:10} {url[:90]}" + (f"\n{'':10} {reason}" if reason else ""))
    print({outcome: outcomes.count(outcome) for outcome in dict.fromkeys(outcomes)})
    return int("DIFFERENT" in outcomes)


if __name__ == "__main__":
    raise SystemExit(main())
