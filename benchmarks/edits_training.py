"""What `edits train` gains on a wiki that the shipped model cannot read.

python -m benchmarks.edits_training --data PATH
"""

import argparse
import random
import string
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from evenhand.edits import REVERT_WINDOW, Edit, EditScorer, read_edits
from evenhand.learning.metrics import roc_auc

_LETTERS = "абвгдежзиклмнопрстуфхцчшэя"
_DISGUISE = str.maketrans(string.ascii_letters, _LETTERS + _LETTERS.upper())
FEW = 300


def disguised(files: Iterable[Path]) -> list[Edit]:
    """A history's labelled edits, with every Latin letter turned into a Cyrillic one."""
    texts = ("page", "comment", "old_text", "new_text")
    return [
        replace(edit, **{name: (getattr(edit, name) or "").translate(_DISGUISE) for name in texts})
        for edit in read_edits(sorted(files), revert_window=REVERT_WINDOW)
        if edit.damaging is not None
    ]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    histories = parser.parse_args(argv).data / "edits" / "histories"
    own = disguised([*histories.glob("Holy_Grail*"), *histories.glob("Rio_Grande*")])
    other = disguised(histories.glob("Microsoft-1000*"))
    few = [own[at] for at in sorted(random.Random(0).sample(range(len(own)), FEW))]

    def report(title: str, scorer: EditScorer) -> None:
        scores = [score.probability for score in scorer.score(other)]
        area = roc_auc([edit.damaging for edit in other], scores)
        print(f"{title}: ROC-AUC {area} on {len(other)} edits of another page", flush=True)

    report("Shipped", EditScorer.load())
    for edits in (few, own):
        report(f"Adapted, {len(edits):,} labels", EditScorer.train(edits))
        report(f"From scratch, {len(edits):,} labels", EditScorer.train(edits, adapt=False))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
