"""The published forest's own job, for `threads_speed` to time: read, label branches and print.

`threads score --model FOREST` also runs our turn model, to split threads and give statuses. Timing
that as the forest would flatter us.

python -m benchmarks.threads_forest MODEL INPUT
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest import mock

import msgspec

from evenhand.batch import score_all
from evenhand.learning.modelfile import ModelFile
from evenhand.learning.scorer import Scorer
from evenhand.threads import BranchScore, Thread, read_threads
from evenhand.threads.baselines import PublishedLabeller
from evenhand.threads.model.branches import shape_of
from evenhand.threads.model.layers import Texts


def unsplit(path: Path) -> Iterator[Thread]:
    with mock.patch("evenhand.threads.readers.preparation.split", lambda thread: [thread]):
        yield from read_threads(path)


class Forest:
    """Enough of a scorer to be shared among the cores as ours is."""

    batch_size = Scorer.batch_size

    def __init__(self, model: str) -> None:
        self.labeller = PublishedLabeller.from_file(ModelFile.read(model))

    def score_batch(self, threads: Sequence[Thread]) -> list[list[BranchScore]]:
        answered = [[each for each in shape_of(t).branches if each.replies] for t in threads]
        labels = iter(self.labeller.label([each for own in answered for each in own], Texts()))
        return [[next(labels) for _ in own] for own in answered]


if __name__ == "__main__":
    model, given = sys.argv[1:]
    for thread, branches in score_all(Forest(model), unsplit(Path(given))):
        sys.stdout.buffer.write(
            msgspec.json.encode({"id": thread.id, "branches": branches}) + b"\n"
        )
    if "onnxruntime" in sys.modules:
        sys.exit("An encoder ran, so this was not the forest's job alone.")
