"""Fine-tune the `community` encoder."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from evenhand.text.encoder import SHIPPED
from training.encoder import Backbone, fine_tune
from training.threads.data import load
from training.threads.opinions import Opinions
from training.threads.task import ThreadTask

EPOCHS = 4


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--output", type=Path, default=SHIPPED / "community.onnx")
    arguments = parser.parse_args(argv)
    backbone = Backbone()
    task = ThreadTask(load(arguments.data), Opinions.load(), width=backbone.width)
    checkpoint = arguments.work / "community"
    fine_tune(backbone, [task], epochs=EPOCHS, checkpoint=checkpoint, learning_rate=1.5e-4)
    backbone.export(arguments.output)


if __name__ == "__main__":
    main()
