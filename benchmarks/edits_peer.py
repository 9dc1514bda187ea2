"""Print the seconds that revscoring takes over ORES's features for the edits in a JSON Lines file.

It runs under a Python that has revscoring and editquality, and is given every input, so it never
calls a wiki. Its start, its reading and its model are not timed.
"""

import json
import sys
import time

from editquality.feature_lists import enwiki
from mwtypes import Timestamp
from revscoring.datasources.revision_oriented import revision
from revscoring.dependencies import solve


def extract(edit):
    known = {
        revision.text: edit["new_text"],
        revision.parent.text: edit["old_text"],
        revision.comment: edit.get("comment", ""),
        revision.timestamp: Timestamp(edit["created"]),
        revision.page.namespace.id: 0,
        revision.user.id: 1,
        revision.user.info.groups: set(),
        revision.user.info.registration: Timestamp(0),
    }
    return list(solve(enwiki.damaging, cache=known))


if __name__ == "__main__":
    with open(sys.argv[1], encoding="utf-8") as file:
        edits = [json.loads(line) for line in file]
    extract(edits[0])
    wall, processor = time.perf_counter(), time.process_time()
    for each in edits:
        extract(each)
    print(time.perf_counter() - wall, time.process_time() - processor)
