"""What `edits train` gains, from one page's reverts, on another page.

The model that is adapted is like the shipped one, but has seen neither page.

python -m benchmarks.edits_training --data PATH
"""

import random
import string
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from benchmarks import parser_for
from evenhand.edits import REVERT_WINDOW, Edit, EditScorer, read_edits
from evenhand.edits.model.training import train
from evenhand.learning.metrics import roc_auc
from training.edits.fit import examples, fit

_LETTERS = "абвгдежзиклмнопрстуфхцчшэя"
_DISGUISE = str.maketrans(string.ascii_letters, _LETTERS + _LETTERS.upper())
FEW = 300
PAGES = ("Holy Grail", "Microsoft")


def labelled(files: Iterable[Path]) -> list[Edit]:
    edits = (
        edit for each in sorted(files) for edit in read_edits(each, revert_window=REVERT_WINDOW)
    )
    return [edit for edit in edits if edit.damaging is not None]


def disguised(edit: Edit) -> Edit:
    """With every Latin letter turned into a Cyrillic one."""
    texts = ("page", "comment", "old_text", "new_text")
    return replace(
        edit, **{name: (getattr(edit, name) or "").translate(_DISGUISE) for name in texts}
    )


def compare(language: str, base: EditScorer, own: list[Edit], other: list[Edit]) -> None:
    def report(title: str, scorer: EditScorer) -> None:
        scores = [score.probability for score in scorer.score(other)]
        area = roc_auc([edit.damaging for edit in other], scores)
        print(f"{language}, {title}: ROC-AUC {area} on {len(other):,} edits", flush=True)

    report("not trained", base)
    few = [own[at] for at in sorted(random.Random(0).sample(range(len(own)), FEW))]
    for edits in (few, own):
        for title, adapt in (("adapted", True), ("from scratch", False)):
            options = {"method": "default", "use_author": False, "name": "", "seed": 0}
            fitted = train(edits, base.model, base.card, adapt=adapt, **options)
            report(f"{title} on {len(edits):,} labels", EditScorer(**fitted._asdict()))


def main(argv: Sequence[str] | None = None) -> int:
    data = parser_for(__doc__).parse_args(argv).data
    vectors = EditScorer.load().model.vectors
    base = fit(examples(data, vectors, seed=0), vectors, without=PAGES)
    histories = data / "edits" / "histories"
    own, other = (labelled(histories.glob(name)) for name in ("Holy_Grail*", "Microsoft-[17]0*"))
    compare("English", base, own, other)
    compare("Disguised", base, list(map(disguised, own)), list(map(disguised, other)))
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
