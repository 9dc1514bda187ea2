"""What torch trains and what the package runs are the same functions, on tiny random networks."""

import itertools
import random
import string

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from evenhand.reviews.model.clauses import TOPIC_SHARE, ClauseReader
from evenhand.text.encoder import WINDOW_TOKENS, Encoder
from evenhand.threads.model.heads import StanceHeads
from evenhand.threads.model.layers import Texts, encoder_input, sentence_vectors
from evenhand.threads.model.turns import UNREAD, TurnReader
from training.encoder import Backbone, averaged, fine_tune, pool
from training.reviews import tasks as reviews
from training.reviews.passages import written_domains
from training.student import cut_down
from training.threads.data import Example, written
from training.threads.heads import Heads, Target
from training.threads.student import Taught
from training.threads.task import ThreadTask
from training.threads.turns import scripts
from training.threads.turns.data import lesson_of
from training.threads.turns.heads import TurnHeads
from training.threads.turns.task import TurnTask

WIDTH = 32
TEXTS = ["a", "Lovely soup, slow staff.", "Café № 9?", "b " * WINDOW_TOKENS, "so so", "c " * 60]


def scrambled(module, spread=0.15):
    """Biases and norms start as zeros and ones, which would hide one that is lost or swapped."""
    torch.manual_seed(0)
    for weights in module.parameters():
        weights.data += spread * torch.randn_like(weights)
    return module.eval()


def error(found, wanted):
    """That of the worst row, as a share of its length."""
    wanted = np.asarray(wanted)
    assert found.shape == wanted.shape
    return (np.linalg.norm(found - wanted, axis=-1) / np.linalg.norm(wanted, axis=-1)).max()


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """The folder of a three-layer BERT that reads letter by letter."""
    folder, letters = tmp_path_factory.mktemp("base"), string.ascii_lowercase
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    BertTokenizer({token: at for at, token in enumerate(tokens)}).save_pretrained(folder)
    sizes = {"hidden_size": WIDTH, "intermediate_size": 2 * WIDTH, "vocab_size": len(tokens)}
    torch.manual_seed(0)
    bert = BertModel(BertConfig(**sizes, num_hidden_layers=3, num_attention_heads=4))
    scrambled(bert).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def twins(base, tmp_path):
    """The encoder in torch, and as it ships."""
    backbone = Backbone(base).eval()
    backbone.export(tmp_path / "encoder.onnx", TEXTS)
    with torch.no_grad():
        yield backbone, Encoder((tmp_path / "encoder.onnx").read_bytes())


def test_the_exported_encoder_gives_torchs_vectors_but_for_rounding(twins):
    backbone, encoder = twins
    # torch packs these texts into shared rows, and the package pads none.
    for (vectors, offsets), encoding in zip(backbone(TEXTS), encoder.encode(TEXTS), strict=True):
        assert encoding.offsets.tolist() == offsets[1:-1].tolist()
        assert error(encoding.vectors, vectors[1:-1]) < 0.07
    assert error(encoder.embed(TEXTS), backbone.embed(TEXTS)) < 0.07


def test_a_text_has_the_same_vectors_to_the_bit_beside_others_of_its_length(twins):
    texts = ["abc de", "zzz zz", "q u i z z"]
    together = twins[1].encode(texts)
    assert len({len(each.vectors) for each in together}) == 1
    for text, encoding in zip(texts, together, strict=True):
        assert np.array_equal(twins[1].encode([text])[0].vectors, encoding.vectors)


def test_a_student_is_smaller_exports_and_grows_more_like_its_teacher(base, tmp_path):
    def exported(backbone, name):
        backbone.export(tmp_path / name, typical)
        return Encoder((tmp_path / name).read_bytes())

    lessons = [lesson_of(script) for script in itertools.islice(scripts.written(), 6)]
    typical = [encoder_input(said)[0] for each in lessons for said in each.view.utterances]
    backbone, task = Backbone(base), TurnTask(lessons, TurnHeads(WIDTH))
    teacher = exported(backbone, "teacher")
    student = cut_down(backbone, [(task, lessons)], layers=(0, 2), heads=2, neurons=WIDTH)
    before = exported(student, "before")
    fine_tune(student, [Taught(task, teacher, Texts())], epochs=12, checkpoint=tmp_path / "point")
    after, wanted = exported(student, "after"), teacher.embed(typical)
    assert len(after.data) < 0.75 * len(teacher.data)
    assert error(after.embed(typical), student.embed(typical).detach()) < 0.07
    assert error(after.embed(typical), wanted) < error(before.embed(typical), wanted)


def test_averaging_weighs_the_start_and_each_pass_alike():
    model = torch.nn.Linear(2, 1)
    start = model.weight.detach().clone()
    for number in averaged(model, 3):
        model.weight.data += number
    assert torch.allclose(model.weight, start + (0 + 1 + 3 + 6) / 4)


@torch.no_grad()
def test_the_turn_reader_gives_torchs_acts_statuses_and_key_sentences(twins):
    heads, encoder, rng = scrambled(TurnHeads(WIDTH)), twins[1], random.Random(0)
    views = [lesson_of(script).view for script in rng.sample(list(scripts.written()), 5)]
    views[0].parts[-1, UNREAD] = 1
    reader = TurnReader(encoder, heads.arrays()).checked()
    moves = [move for each in reader.read(views, Texts()) for move in each]
    vectors = sentence_vectors(encoder, [said for view in views for said in view.utterances])
    acts, statuses, keys, vague, _ = heads([*map(torch.tensor, vectors)], [v.parts for v in views])
    np.testing.assert_allclose([move.acts for move in moves], acts.softmax(1), atol=1e-4)
    np.testing.assert_allclose([move.statuses for move in moves], statuses.softmax(1), atol=1e-4)
    np.testing.assert_allclose([move.vague for move in moves], vague.sigmoid(), atol=1e-4)
    assert moves[-1].key_share == pytest.approx(keys[-1].softmax(0).max().item(), abs=1e-4)


def test_both_pool_the_tokens_that_start_in_a_span(twins):
    [encoding], spans = twins[1].encode(["Lovely soup, slow staff."]), [(0, 6), (3, 12), (6, 7)]
    tokens = (
        torch.tensor(np.pad(each, [(1, 1), (0, 0)], constant_values=4))
        for each in (encoding.vectors, encoding.offsets)
    )
    np.testing.assert_allclose(encoding.pool(spans), pool(*tokens, spans), atol=1e-5)


@torch.no_grad()
def test_the_thread_network_gives_torchs_logits_for_sentences_replies_and_branches():
    heads = scrambled(Heads(WIDTH))
    network = StanceHeads(heads.arrays())
    network.check(WIDTH)
    # Each reply's role and its number of sentences. torch pads them all to one size.
    branches = [
        ([("asker", 1)], False),
        ([("other", 4), ("answerer", 1)], False),
        ([("asker", 2), ("other", 1), ("asker", 3), ("answerer", 2)], True),
    ]
    vectors, targets, found = [], [], ([], [], [])
    for turns, self_answered in branches:
        said = tuple((role, ("Words.",) * count) for role, count in turns)
        targets.append(Target.of(Example(said, self_answered, "neutral", ("other",) * len(said))))
        replies = []
        for role, count in turns:
            vectors.append(torch.randn(count, WIDTH))
            replies.append(network.reply(role, vectors[-1].numpy()))
        state = network.branch(replies, self_answered=self_answered)
        found[0].extend(reply.sentence_logits for reply in replies)
        found[1].append(network.layer("stance", state.replies))
        found[2].append(network.layer("label", state.branch))
    for ours, torchs in zip(found, heads(vectors, targets), strict=True):
        np.testing.assert_allclose(np.vstack(ours), torchs, atol=1e-4)


def test_the_clause_reader_gives_torchs_cuts_sentiments_and_points(twins):
    heads, encoder, text = scrambled(reviews.Heads(WIDTH)), twins[1], " ".join("bcdfghjklmnpqrstvw")
    [encoding] = encoder.encode([text])
    logits = heads.boundary(torch.tensor(encoding.vectors))[:, 0]
    # The likeliest cut that leaves two tokens before it is made the only one.
    heads.boundary.bias -= logits[2:].topk(2).values.mean()
    cut = encoding.offsets[2 + logits[2:].argmax(), 0]
    clauses = ClauseReader(encoder, heads.arrays()).read([text])
    assert clauses.spans == [(0, cut - 1), (cut, len(text))]
    pooled = torch.tensor(encoding.pool(clauses.spans))
    aspect, topic = (torch.nn.functional.normalize(f(pooled)) for f in (heads.aspect, heads.topic))
    points = torch.hstack([aspect * (1 - TOPIC_SHARE) ** 0.5, topic * TOPIC_SHARE**0.5])
    # The heads ship in 16 bits.
    assert error(clauses.sentiments, heads.sentiment(pooled).softmax(dim=1)) < 0.005
    assert error(clauses.points, points) < 0.005


def test_fine_tuning_reaches_every_head_and_a_finished_run_resumes_to_its_weights(base, tmp_path):
    def run():
        torch.manual_seed(0)
        backbone, gyms = Backbone(base), written_domains()["gyms"]
        del gyms.passages[8:]
        vectors = {clause.text: np.ones(WIDTH) for each in gyms.passages for clause in each}
        branches = random.Random(0).sample(list(written()), 12)
        tasks = [
            reviews.Clauses(reviews.Heads(WIDTH), [gyms], [], vectors),
            ThreadTask(branches[:3], branches * 3, Heads(WIDTH)),
        ]
        whole = torch.nn.ModuleList([backbone, *tasks])
        before = {name: each.clone() for name, each in whole.named_parameters()}
        fine_tune(backbone, tasks, epochs=1, checkpoint=tmp_path / "checkpoint")
        return before, dict(whole.cpu().named_parameters())

    before, after = run()
    unmoved = [name for name in before if torch.equal(before[name], after[name])]
    assert unmoved == ["0.bert.embeddings.word_embeddings.weight"]
    assert all(each.isfinite().all() for each in after.values())
    assert all(torch.equal(each, after[name]) for name, each in run()[1].items())
