"""SetFit and a gensim loop as whole commands, for ``reviews_speed.py`` to time.

This imports nothing of Evenhand's, so that it can run in an environment of its own.
"""

import csv
import json
import re
import sys
from pathlib import Path


def rows(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def label(seed: dict[str, str]) -> str:
    return f"{seed['aspect']}:{seed['sentiment']}"


def setfit_train(seeds: str, folder: str) -> None:
    """With SetFit's defaults: one epoch over every pair of seeds."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    examples = rows(seeds)
    data = {"text": [each["text"] for each in examples], "label": list(map(label, examples))}
    model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    arguments = TrainingArguments(output_dir=folder, save_strategy="no", report_to="none")
    Trainer(model=model, args=arguments, train_dataset=Dataset.from_dict(data)).train()
    model.save_pretrained(folder)


def setfit_score(folder: str, sentences: str) -> None:
    from setfit import SetFitModel

    texts = [row["text"] for row in rows(sentences)]
    for predicted in SetFitModel.from_pretrained(folder).predict(texts):
        print(json.dumps(str(predicted)))


def gensim_score(vectors: str, common: str, seeds: str, sentences: str) -> None:
    """Each sentence's nearest seed, with our word vectors and less the same common words."""
    from gensim.models import KeyedVectors

    space = KeyedVectors.load_word2vec_format(vectors, binary=True)
    known = set(space.index_to_key) - set(Path(common).read_text("utf-8").split("\n", 1)[1].split())

    def words(text: str) -> list[str]:
        return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word in known]

    examples = [(words(each["text"]), label(each)) for each in rows(seeds)]
    for row in rows(sentences):
        own = words(row["text"])
        print(json.dumps(min(examples, key=lambda each: space.wmdistance(own, each[0]))[1]))


if __name__ == "__main__":
    commands = {each.__name__: each for each in (setfit_train, setfit_score, gensim_score)}
    commands[sys.argv[1]](*sys.argv[2:])
