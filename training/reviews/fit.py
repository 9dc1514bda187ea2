"""Refit the four shipped labellers on the `reviews` encoder.

python -m training.reviews.fit --data PATH [--work FOLDER]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from evenhand.files.atomic import atomic
from evenhand.learning.modelfile import SUFFIX
from evenhand.registry import assets_of
from evenhand.reviews import LABELLERS, Review, ReviewScorer, Seed, evaluate, read_reviews
from evenhand.reviews.model.clauses import ClauseReader
from evenhand.reviews.scorer import SUBJECTS, topic_vector
from training.reviews import public
from training.reviews.passages import EXAMPLES, Domain, read_domain, written_domains

CORPORA = {
    "restaurants": "cebab.restaurants",
    "hotels": "polar-sentences.hotels",
    "apps": "mobile_apps",
    "products": "oposum.",
}
"""The domains whose text shows how often each aspect comes up, by the start of their names."""

SUITED = {
    "restaurants": "restaurants bistros diners bars coffee_shops attractions sightseeing "
    "concerts hair_salons supermarkets wedding_venues",
    "hotels": "hotels resorts guesthouses campsites apartments travel_agencies",
    "apps": "apps mobile_apps streaming_apps business_software video_games banks",
    "products": "products laptops computers phones tablets headphones cameras clothing furniture "
    "kitchen_appliances power_tools toys cosmetics groceries pet_food online_shops televisions "
    "books desktops handsets fashion pantry_goods outdoor_gear",
}
"""The written domains for which the command should pick each labeller."""

ENCODER_DATA = (
    "The encoder starts from sentence-transformers/all-MiniLM-L6-v2 (Apache-2.0).",
    "Model-written reviews of dozens of domains, labelled by clause (MIT).",
    "CEBaB, labelled by Mechanical Turk workers for Abraham et al., 2022 (CC BY 4.0).",
    "MAMS, by Jiang et al., 2019 (Apache-2.0).",
    "OpoSum's text, by Angelidis and Lapata, 2018 (Apache-2.0), model-labelled.",
    "Yelp sentences with their stars, by Shen et al., 2017 (Apache-2.0 repository).",
    "Some sentences of CEBaB and of Yelp are also model-labelled.",
)
LIMITS = (
    "English only. Text in another language gets no label.",
    "It reads a sentence or two at a time, and misses much sarcasm.",
    "A confidence ranks labels. It is not a calibrated probability.",
)


def _texts(domain: Domain) -> list[str]:
    return [" ".join(clause.text for clause in passage) for passage in domain.passages]


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--work", type=Path, help="first ship the encoder that was trained there")
    options = parser.parse_args(argv)
    data = options.data
    for name in ("reviews.onnx", "reviews.npz") if options.work else ():
        with atomic(assets_of("reviews") / name) as file:
            file.write((options.work / name).read_bytes())
    written, reader = written_domains(), ClauseReader.shipped()
    subjects = {
        name: np.array(
            [topic_vector(reader, _texts(written[each])[-200:]) for each in suited.split()]
        )
        for name, suited in SUITED.items()
    }
    np.savez(SUBJECTS, **{name: points.astype(np.float16) for name, points in subjects.items()})
    domains = [*written.values(), *public.labelled_domains(data)]
    for name in LABELLERS:
        examples = public.unmeasured(read_domain(EXAMPLES / f"{name}.txt"), data)
        seeds = [
            Seed(passage[0].text, *passage[0].labels[0])
            for passage in examples.passages
            if len(passage) == len(passage[0].labels) == 1
        ]
        seeds.sort(key=lambda seed: list(examples.aspects).index(seed.aspect))
        corpus = [
            Review(text=text)
            for domain in domains
            if domain.name.startswith(CORPORA[name])
            for text in _texts(public.unmeasured(domain, data))
        ]
        scorer = ReviewScorer.train(corpus, seeds=seeds, name=name)
        figures = {}
        if (measured := data / "reviews" / name / "dev.jsonl").exists():
            result = evaluate(scorer, read_reviews(measured))
            figures[f"micro-F1 on {result.count:,} development sentences"] = str(result.micro_f1)
        scorer.card = msgspec.structs.replace(
            scorer.card,
            data=[f"{len(scorer.seeds):,} model-written seeds (MIT).", *ENCODER_DATA],
            figures=figures,
            limits=[
                *LIMITS,
                *scorer.card.limits,
                *["Not measured on real labels."] * (not figures),
            ],
        )
        scorer.to_file().write(assets_of("reviews") / f"{name}{SUFFIX}", shared_encoder="reviews")
        print(name, figures)


if __name__ == "__main__":
    main()
