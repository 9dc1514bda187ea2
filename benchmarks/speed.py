"""Time every verb of every kind through the library, the command and HTTP, and then the peers.

python -m benchmarks.speed --data PATH [--kind KIND]... [--verb VERB]... [--peer-python PYTHON]

The library and HTTP are warm, and the command starts cold. Each reads the same file.
"""

import argparse
import importlib
import itertools
import sys
import tempfile
from pathlib import Path

import msgspec

from benchmarks.timing import EVENHAND, seconds, timed
from evenhand import edits, reviews, threads
from evenhand.audit import audit_records
from evenhand.batch import score_all
from evenhand.learning.scorer import batched
from evenhand.reviews.writing import Verdict, Writer
from harness.service import Served

PACKAGES = {"edits": edits, "threads": threads, "reviews": reviews}
LABELLED = {
    "edits": (["edits/pan-train.jsonl.gz"], 400),
    "threads": (["threads/train.jsonl.gz"], 100),
    "reviews": (
        [f"reviews/{each}/dev.jsonl" for each in ("restaurants", "hotels", "laptops")],
        400,
    ),
}
"""Each kind's files, and its usual number of records."""
VERBS = ("score", "evaluate", "audit", "train", "write")
SEEDS = "reviews/restaurants/seeds-1.csv"
REQUEST_RECORDS = 500
SAID = (
    ("drinks", "negative", "cider flat"),
    ("food", "positive", "lamb tender"),
    ("service", "negative", "bill took ages"),
)


def library(kind, verb, path, seeds):
    package = PACKAGES[kind]
    scorer, records = package.KIND.scorer_type.load(), package.KIND.records(path)
    options = {"seeds": reviews.read_seeds(seeds)} if kind == "reviews" else {}
    return {
        "score": lambda: list(score_all(scorer, records)),
        "evaluate": lambda: package.evaluate(scorer, records),
        "audit": lambda: audit_records(kind, records, [scorer]),
        "train": lambda: type(scorer).train(records, **options),
    }[verb]


def command(kind, verb, path, seeds):
    if verb == "train":
        options = ["-o", path.with_suffix(".evenhand"), *["--seeds", seeds] * (kind == "reviews")]
    else:
        options = ["--json", "--model", PACKAGES[kind].KIND.scorer_type.default_model]
    return [*EVENHAND, kind, verb, path, *options]


def http(served, kind, verb, path, seeds):
    route = f"/api/{kind}/{verb}"
    if verb == "score":
        bodies = list(map(b"\n".join, batched(path.read_bytes().splitlines(), REQUEST_RECORDS)))
        return lambda: [served.client.post(route, content=b).raise_for_status() for b in bodies]
    files = {"input": (path.name, path.read_bytes())}
    if (kind, verb) == ("reviews", "train"):
        files["seeds"] = (seeds.name, seeds.read_bytes())
    return lambda: served.call("POST", f"{route}?wait=true", files=files)


def records_rows(served, kind, verbs, data):
    files, usual = LABELLED[kind]
    read = PACKAGES[kind].KIND.records([data / name for name in files])
    lines = [msgspec.json.encode(record) for record in itertools.islice(read, 10 * usual)]
    for verb, count in itertools.product(verbs, (1, usual, len(lines))):
        # Nothing can be learnt or measured from one record.
        if count == 1 and verb != "score":
            continue
        (path := served.folder / f"{kind}.jsonl").write_bytes(b"\n".join(lines[:count]))
        given = kind, verb, path, data / SEEDS
        if count == 1:
            library(*given)(), http(served, *given)()
        times = seconds(library(*given)), timed(command(*given)).wall, seconds(http(served, *given))
        yield f"{kind} {verb}", count, times


def writing_rows(served):
    writer = Writer.load()
    for count in (1, len(SAID)):
        verdicts = [Verdict(*each) for each in SAID[:count]]
        body = msgspec.json.encode({"verdicts": verdicts})
        said = [f"--say={':'.join(each)}" for each in SAID[:count]]
        calls = (
            lambda verdicts=verdicts: writer.write(verdicts),
            lambda body=body: served.call("POST", "/api/reviews/write", content=body),
        )
        if count == 1:
            calls[0](), calls[1]()
        cold = timed([*EVENHAND, "reviews", "write", *said]).wall
        yield "reviews write", count, (seconds(calls[0]), cold, seconds(calls[1]))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--kind", action="append", choices=list(PACKAGES))
    parser.add_argument("--verb", action="append", choices=VERBS)
    parser.add_argument("--peer-python", help="has revscoring, SetFit and gensim; times those too")
    options = parser.parse_args(argv)
    kinds, verbs = options.kind or list(PACKAGES), options.verb or VERBS
    print(f"`--help`: {min(timed([*EVENHAND, '--help']).wall for _ in range(3)):.2f} s\n")
    print("| Verb | Records | Library | Command | HTTP |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder)) as served:
        on_records = [verb for verb in verbs if verb != "write"]
        rows = [records_rows(served, kind, on_records, options.data) for kind in kinds]
        rows += [writing_rows(served)] * ("write" in verbs and "reviews" in kinds)
        for name, count, times in itertools.chain(*rows):
            cells = " | ".join(f"{each:.{3 if each < 0.1 else 2}f}" for each in times)
            print(f"| `{name}` | {count:,} | {cells} |", flush=True)
    given = ["--data", str(options.data), "--peer-python", options.peer_python]
    peers = [kind for kind in kinds if options.peer_python and kind != "threads"]
    return max(
        (importlib.import_module(f"benchmarks.{k}_speed").main(given) for k in peers), default=0
    )


if __name__ == "__main__":
    sys.exit(main())
