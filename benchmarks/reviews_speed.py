"""Time whole review commands beside SetFit and gensim. Exits with 1 if a floor fails.

python -m benchmarks.reviews_speed --data PATH [--peer-python PYTHON]
"""

import csv
import itertools
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks import parser_for
from benchmarks.timing import EVENHAND, timed
from evenhand import reviews
from evenhand.reviews import ReviewScorer, read_reviews
from evenhand.text.sentences import sentence_spans

TRAINING_SENTENCES = 2000
SCORING_SENTENCES = (2000, 20_000)
WMD_SENTENCES = (5000, 20_000)
PEERS = Path(__file__).with_name("reviews_peers.py")
COMMON_WORDS = Path(reviews.__file__).parent / "assets" / "words" / "common.txt"


def compare(title: str, ours: list, peer: list, *, target: float, floor: float) -> bool:
    (own, own_cpu, _), (other, other_cpu, _) = timed(ours), timed(peer)
    print(
        f"| {title} | {own:.1f} s | {other:.1f} s | {other / own:.1f}x | {floor}x, {target}x | "
        f"{own_cpu:.1f} s, {other_cpu:.1f} s |",
        flush=True,
    )
    return other / own >= floor


def write_sentences(data: Path, folder: Path, count: int) -> Path:
    """Distinct sentences, since we would encode a repeated one only once."""
    whole = read_reviews(data / "unlabelled-restaurants.jsonl.gz")
    texts = (
        review.text[a:b] for review in whole for a, b in sentence_spans(review.text, run_ons=True)
    )
    distinct = dict.fromkeys(itertools.islice(texts, 2 * count))
    with open(path := folder / f"{count}.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([text] for text in ["text", *list(distinct)[:count]])
    return path


def write_vectors(model: Path, path: Path) -> None:
    space = ReviewScorer.load(model).labeller.space
    entries = zip(space.words, space.vectors, strict=True)
    body = b"".join(word.encode() + b" " + vector.tobytes() for word, vector in entries)
    path.write_bytes(b"%d %d\n" % space.vectors.shape + body)


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--peer-python", default=sys.executable, help="has setfit, gensim and POT")
    parser.add_argument("--only", choices=["setfit", "gensim"])
    options = parser.parse_args(argv)
    data = options.data / "reviews"
    seeds = data / "restaurants" / "seeds-1.csv"
    ours, peer = [*EVENHAND, "reviews"], [options.peer_python, PEERS]
    passed = []
    print("| Command, and peer | Ours | Peer | Ratio | Floor, target | Processor time |")
    print("|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model, setfit, vectors = folder / "model.evenhand", folder / "setfit", folder / "words.bin"
        corpus = write_sentences(data, folder, TRAINING_SENTENCES)
        train = [*ours, "train", corpus, "--seeds", seeds, "-o", model]
        score = [*ours, "score", "--json", "--model", model]
        if options.only != "gensim":
            theirs = [*peer, "setfit_train", seeds, setfit]
            passed.append(
                compare("Train on 2,000 sentences, SetFit", train, theirs, target=4, floor=2)
            )
            for count in SCORING_SENTENCES:
                path = write_sentences(data, folder, count)
                title, theirs = f"Score {count:,}, SetFit", [*peer, "setfit_score", setfit, path]
                passed.append(compare(title, [*score, path], theirs, target=3, floor=2))
        if options.only != "setfit":
            timed([*train, "--method", "wmd"])
            write_vectors(model, vectors)
            for count in WMD_SENTENCES:
                path = write_sentences(data, folder, count)
                title = f"Score {count:,} by `wmd`, gensim"
                theirs = [*peer, "gensim_score", vectors, COMMON_WORDS, seeds, path]
                passed.append(compare(title, [*score, path], theirs, target=25, floor=10))
    return int(not all(passed))


if __name__ == "__main__":
    raise SystemExit(main())
