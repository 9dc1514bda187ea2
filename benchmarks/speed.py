"""Time every verb of every kind through the library, the command and HTTP, and then the peers.

python -m benchmarks.speed --data PATH [--kind KIND]... [--verb VERB]... [--peer-python PYTHON]

The library and HTTP are warm, and the command starts cold. Each reads the same file.
"""

import importlib
import itertools
import tempfile
from pathlib import Path

import msgspec

from benchmarks import parser_for
from benchmarks.timing import EVENHAND, seconds, timed
from evenhand import verbs
from evenhand.kind import kind_named
from evenhand.learning.scorer import batched
from evenhand.registry import kind_names
from evenhand.reviews.writing import Verdict, Writer
from harness.service import Served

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
FILE_OPTIONS = {("reviews", "train"): {"seeds": "reviews/restaurants/seeds-1.csv"}}
REQUEST_RECORDS = 500
SAID = (
    ("drinks", "negative", "cider flat"),
    ("food", "positive", "lamb tender"),
    ("service", "negative", "bill took ages"),
)


def library(kind, verb, path, files):
    scorer = kind_named(kind).scorer_type.load()

    def score():
        with verbs.score(kind, path, scorer) as scored:
            return list(scored)

    return {
        "score": score,
        "evaluate": lambda: verbs.evaluate(kind, path, scorer),
        "audit": lambda: verbs.audit(kind, path, [scorer]),
        "train": lambda: verbs.train(kind, path, **files),
    }[verb]


def command(kind, verb, path, files):
    if verb == "train":
        options = ["-o", path.with_suffix(".evenhand"), *(f"--{n}={f}" for n, f in files.items())]
    else:
        options = ["--json", "--model", kind_named(kind).scorer_type.default_model]
    return [*EVENHAND, kind, verb, path, *options]


def http(served, kind, verb, path, files):
    route, model = f"/api/{kind}/{verb}", {"model": kind_named(kind).scorer_type.default_model}
    if verb == "score":
        bodies = list(map(b"\n".join, batched(path.read_bytes().splitlines(), REQUEST_RECORDS)))
        return lambda: [
            served.client.post(route, params=model, content=b).raise_for_status() for b in bodies
        ]
    uploads = {name: (f.name, f.read_bytes()) for name, f in (files | {"input": path}).items()}
    return lambda: served.call("POST", f"{route}?wait=true", files=uploads, data=model)


def records_rows(served, kind, asked, data):
    files, usual = LABELLED[kind]
    read = kind_named(kind).records([data / name for name in files])
    lines = [msgspec.json.encode(record) for record in itertools.islice(read, 10 * usual)]
    for verb, count in itertools.product(asked, (1, usual, len(lines))):
        # Nothing can be learnt or measured from one record.
        if count == 1 and verb != "score":
            continue
        (path := served.folder / f"{kind}.jsonl").write_bytes(b"\n".join(lines[:count]))
        named = FILE_OPTIONS.get((kind, verb), {})
        given = kind, verb, path, {option: data / name for option, name in named.items()}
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
    parser = parser_for(__doc__)
    parser.add_argument("--kind", action="append", choices=kind_names())
    parser.add_argument("--verb", action="append", choices=VERBS)
    parser.add_argument("--peer-python", help="has revscoring, SetFit and gensim; times those too")
    options = parser.parse_args(argv)
    kinds, asked = options.kind or kind_names(), options.verb or VERBS
    print(f"`--help`: {min(timed([*EVENHAND, '--help']).wall for _ in range(3)):.2f} s\n")
    print("| Verb | Records | Library | Command | HTTP |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, Served(Path(folder)) as served:
        on_records = [verb for verb in asked if verb != "write"]
        rows = [records_rows(served, kind, on_records, options.data) for kind in kinds]
        rows += [writing_rows(served)] * ("write" in asked and "reviews" in kinds)
        for name, count, times in itertools.chain(*rows):
            cells = " | ".join(f"{each:.{3 if each < 0.1 else 2}f}" for each in times)
            print(f"| `{name}` | {count:,} | {cells} |", flush=True)
    given = ["--data", str(options.data), "--peer-python", options.peer_python]
    peers = [kind for kind in kinds if options.peer_python and kind != "threads"]
    return max(
        (importlib.import_module(f"benchmarks.{k}_speed").main(given) for k in peers), default=0
    )


if __name__ == "__main__":
    raise SystemExit(main())
