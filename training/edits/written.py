"""The model-written example edits in examples/.

One a line: `D or G | kind | page | summary | wikitext with [-removed-]{+inserted+}`.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from evenhand.edits.records import Edit

_REMOVED = re.compile(r"\[-(.*?)-\]", re.DOTALL)
_INSERTED = re.compile(r"\{\+(.*?)\+\}", re.DOTALL)
_NAMESPACES = {"Talk": 1, "User": 2, "User talk": 3, "Project": 4, "Template": 10, "Help": 12}


def written_edits(folder: Path = Path(__file__).parent / "examples") -> Iterator[Edit]:
    """Each edit's id starts with its kind."""
    for path in sorted(folder.glob("*.txt")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            label, kind, page, summary, marked = (part.strip() for part in line.split("|", 4))
            marked = marked.replace(r"\n", "\n")
            yield Edit(
                id=f"{kind}/{path.stem}/{number}",
                page=page,
                namespace=_NAMESPACES.get(page.partition(":")[0], 0),
                comment=summary,
                old_text=_REMOVED.sub(r"\1", _INSERTED.sub("", marked)),
                new_text=_INSERTED.sub(r"\1", _REMOVED.sub("", marked)),
                damaging={"D": True, "G": False}[label],
            )
