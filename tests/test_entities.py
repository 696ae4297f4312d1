"""Tags and spans, from every source and through every command."""

import csv
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from seqeval import scheme as schemes
from seqeval.metrics import classification_report

import acierto

TOKENS = [["Ana", "Gil", "in", '"', "Lima"], ["New", "York", "#"], ["so", "Bea"], ["ok", "go"]]
TRUTH = [["B-PER", "I-PER", "O", "O", "B-LOC"], ["B-LOC", "I-LOC", "O"], ["O", "B-PER"], ["O", "O"]]
GIVEN = [["B-PER", "I-PER", "O", "O", "B-ORG"], ["B-LOC", "O", "O"], ["O", "O"], ["O", "B-PER"]]
ONE_OF_EACH = {"wrong_type": 1, "wrong_boundary": 1, "missed": 1, "spurious": 1}
TRUE_SPANS = [[(0, 2, "PER"), (4, 5, "LOC")], [(0, 2, "LOC")], [(1, 2, "PER")], []]
GIVEN_SPANS = [[(4, 5, "ORG"), (0, 2, "PER")], [(0, 1, "LOC")], [], [(1, 2, "PER")]]


def as_objects(rows):
    return [[dict(zip(("start", "end", "label"), s, strict=True)) for s in row] for row in rows]


def conll(folder, end="\n", gap=" "):
    lines = ["-DOCSTART- -X- O O", "", "# id 1"]
    for sentence in zip(TOKENS, TRUTH, GIVEN, strict=True):
        lines += [*map(gap.join, zip(*sentence, strict=True)), ""]
    (path := folder / "tagged.txt").write_bytes(end.join(lines).encode())
    return path


def jsonl(folder, **columns):
    pd.DataFrame(columns).to_json(path := folder / "rows.jsonl", orient="records", lines=True)
    return path


def random_tags(generator, prefixes, sizes):
    tags = ["O"] * 3 + [f"{prefix}-{kind}" for prefix in prefixes for kind in ("a", "b-c")]
    return [generator.choice(tags, size).tolist() for size in sizes]


def damaged(generator, truth, share):
    return [["O" if generator.random() < share else tag for tag in row] for row in truth]


@pytest.mark.parametrize(
    ("prefixes", "scheme"),
    [("BI", None), ("BIES", None), ("BI", "iob2"), ("BIES", "iobes"), ("BILU", "bilou")],
)
def test_random_tags_get_the_answers_of_seqeval(prefixes, scheme):
    generator = np.random.default_rng(0)
    sizes = generator.integers(0, 9, 400)
    truth, predicted = (random_tags(generator, prefixes, sizes) for _ in range(2))
    strict = {"mode": "strict", "scheme": getattr(schemes, scheme.upper())} if scheme else {}
    expected = classification_report(truth, predicted, output_dict=True, **strict)
    result = acierto.evaluate(truth, predicted, scheme=scheme)
    types = result.table("classes")
    for ours, theirs in (("precision", "precision"), ("recall", "recall"), ("f1", "f1-score")):
        assert types[ours] == pytest.approx([expected[label][theirs] for label in types["label"]])
        for how in ("micro", "macro", "weighted"):
            assert result[f"{ours}_{how}"].value == pytest.approx(expected[f"{how} avg"][theirs])


def test_nested_spans_are_paired_as_fully_as_they_can_be():
    generator = np.random.default_rng(0)
    for _ in range(40):
        truth, predicted = (
            {
                (a, a + n, "ab"[k])
                for a, n, k in generator.integers([0, 1, 0], [9, 5, 2], (7, 3)).tolist()
            }
            for _ in range(2)
        )
        left, right = truth - predicted, predicted - truth
        retyped = {one[:2] for one in left} & {one[:2] for one in right}
        left, right = ([one for one in side if one[:2] not in retyped] for side in (left, right))
        overlaps = csr_array([[a[0] < b[1] and b[0] < a[1] for b in right] for a in left])
        moved = int((maximum_bipartite_matching(overlaps) >= 0).sum())
        found = acierto.evaluate([[*truth]], [[*predicted]]).to_dict()["entity_errors"]
        assert list(found.values()) == [len(retyped), moved, len(left) - moved, len(right) - moved]


@pytest.mark.parametrize(
    ("form", "route"),
    [
        *product(["tags", "triples", "objects"], ["lists", "pandas", "jsonl", "csv"]),
        *product(["tags", "objects"], ["polars", "lazy", "parquet"]),  # a list has one type there
    ],
)
def test_every_route_gives_the_same_counts(tmp_path, form, route):
    sides = {"tags": (TRUTH, GIVEN), "triples": (TRUE_SPANS, GIVEN_SPANS)}
    truth, predicted = sides.get(form) or map(as_objects, sides["triples"])
    columns = {"truth": truth, "predicted": predicted, "confidence": [0.9, 0.2, 0.4, 0.6]}
    frame, path = pd.DataFrame(columns), tmp_path / f"rows.{route}"
    data = {
        "lists": lambda: None,
        "pandas": lambda: frame,
        "polars": lambda: pl.DataFrame(columns),
        "lazy": lambda: pl.LazyFrame(columns),
        "jsonl": lambda: jsonl(tmp_path, **columns),
        "parquet": lambda: frame.to_parquet(path) or path,
        "csv": lambda: frame.to_csv(path, index=False) or path,
    }[route]()
    result = acierto.evaluate(truth, predicted) if data is None else acierto.evaluate(data=data)
    assert (result.to_dict()["entity_errors"], result["f1_micro"].value) == (ONE_OF_EACH, 0.25)


@pytest.mark.parametrize(("end", "gap"), [("\n", " "), ("\r\n", "\t")])
def test_conll_columns_and_the_text_of_each_error(tmp_path, end, gap):
    result = acierto.evaluate(data=conll(tmp_path, end, gap), errors=tmp_path / "wrong.csv")
    assert (result.rows, result["f1_micro"].value) == (4, 0.25)
    with open(tmp_path / "wrong.csv", encoding="utf-8") as file:
        found = [(r["error"], r["truth_text"], r["predicted_text"]) for r in csv.DictReader(file)]
    texts = [("Lima", "Lima"), ("New York", "New"), ("Bea", ""), ("", "go")]
    assert found == [(kind, *pair) for kind, pair in zip(ONE_OF_EACH, texts, strict=True)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("one.txt", "a B-x B-x\nb O B-x"),
        ("one.txt", "New York\tB-x\tB-x\nb\tO\tB-x\n\n"),
        ("one.jsonl", '{"truth": ["B", "I", "O"], "predicted": ["B", "I", "B"]}\n'),
        ("one.jsonl", '{"truth": [[0, 2, "x"]], "predicted": [[0, 2, "x"], [3, 4, "x"]]}\n'),
    ],
)
def test_a_file_may_hold_one_sentence(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    result = acierto.evaluate(data=tmp_path / name)
    assert (result.rows, result["precision_micro"].value) == (1, 0.5)


def test_conll_files_with_one_column_of_tags_are_joined(tmp_path):
    for name, side in (("gold", TRUTH), ("given", GIVEN)):
        lines = ("".join(f"word NN B-NP {tag}\n" for tag in tags) for tags in side)
        (tmp_path / name).write_text("\n".join(lines))
    result = acierto.evaluate(data=tmp_path / "given", truth_file=tmp_path / "gold")
    assert result.to_dict()["entity_errors"] == ONE_OF_EACH
    with pytest.raises(acierto.InputError, match="looks like predictions"):
        acierto.evaluate(data=tmp_path / "gold")  # its chunks are no truth


def test_conll_documents_may_be_the_clusters(tmp_path):
    (path := conll(tmp_path)).write_text((path.read_text() + "\n") * 3)
    assert acierto.evaluate(data=path).to_dict()["clusters"] is None
    assert acierto.evaluate(data=path, cluster="document").to_dict()["clusters"] == 3


@pytest.mark.parametrize(
    "rows", [[["b-per", "o"]], [[1, 2, 2, 0], [0, 0, 3]], [["DT", "NN", "DT"], ["NN", "NN"]]]
)
def test_sequences_that_are_no_tags_are_not_judged_as_sets(rows):
    with pytest.raises(acierto.InputError, match="is not a tag"):
        acierto.evaluate(rows, rows)
    assert acierto.evaluate(rows, rows, multilabel=True).to_dict()["task"] == "multilabel"


def test_spans_may_come_in_sets():
    result = acierto.evaluate(*(list(map(set, side)) for side in (TRUE_SPANS, GIVEN_SPANS)))
    assert result.to_dict()["entity_errors"] == ONE_OF_EACH


def test_a_sheet_of_sentences_is_refused_even_if_one_has_one_token(tmp_path):
    with pytest.raises(acierto.InputError, match="random sample"):
        acierto.plan(data={"predicted": [*GIVEN, ["O"]] * 9}, budget=10, selected=tmp_path / "s")


@pytest.mark.parametrize("cluster", [None, "page"])
def test_a_period_may_hold_no_entity(cluster):
    tags = [["B-a", "B-b"]] * 20 + [["O", "O"]] * 20
    rows = {"truth": tags, "predicted": tags, "week": [1] * 20 + [2] * 20, "page": range(40)}
    options = {"period": "week", "cluster": cluster, "metric": "f1_macro"}
    assert acierto.monitor(data=rows, reference=dict(rows), **options)["f1_macro"].difference == 0
    empty = acierto.evaluate(
        data={**rows, "truth": tags[20:] * 2, "predicted": tags[20:] * 2},
        scheme="iob2",
        labels=["a"],
        cluster=cluster,
    )
    assert np.isnan(empty["f1_macro"].value)


def test_spans_take_their_text_from_characters(tmp_path):
    data = {"text": ["in Lima", "x"], "truth": [[(3, 7, "LOC")], []], "predicted": [[], []]}
    acierto.evaluate(data=data, errors=tmp_path / "wrong.csv")
    assert (tmp_path / "wrong.csv").read_text().splitlines()[1] == "missed,LOC,3,7,Lima,,,,,in Lima"


@pytest.mark.parametrize(
    ("good", "bad", "told"),
    [
        (["B-a", "O"], ["B-a"], "has 2 tags"),
        (["B-a", "O"], ["X-a", "O"], "is not a tag"),
        (["B-a", "O"], ["B-a", None], "is not a tag"),
        (["B-a", "O"], "B-a", "where other rows have a list"),
        (["B-a", "O"], None, "holds nothing"),
        ([[0, 2, "a"]], [[2, 1, "a"]], "is not a span"),
        ([[0, 2, "a"]], [{"start": 0, "end": 2}], "is not a span"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, good, bad, told):
    columns = {"truth": [good] * 4, "predicted": [good, good, bad, bad]}
    with pytest.raises(acierto.InputError, match=f"line 3: .*{told}"):
        acierto.evaluate(data=jsonl(tmp_path, **columns))
    with pytest.raises(acierto.InputError, match=f"Position 2 .*{told}"):
        acierto.evaluate(*columns.values())


@pytest.mark.parametrize("line", ["York I-LOC LOC", "York I-LOC"])
def test_a_fault_in_conll_columns_names_the_line_of_its_token(tmp_path, line):
    path = conll(tmp_path)
    path.write_text(path.read_text().replace("York I-LOC O", line))
    with pytest.raises(acierto.InputError, match="line 11: "):
        acierto.evaluate(data=path)


@pytest.mark.parametrize(
    "name", ["accuracy", "specificity_micro", "mcc", "balanced_accuracy", "lift"]
)
def test_what_needs_true_negatives_is_refused(name):
    with pytest.raises(acierto.InputError, match="true negatives"):
        acierto.evaluate(TRUTH, GIVEN, metric=name)


def test_tokens_and_sets_of_labels_stay_what_they_were():
    by_token = acierto.evaluate(np.concatenate(TRUTH), np.concatenate(GIVEN))
    assert by_token["accuracy"].value == pytest.approx(8 / 12)
    assert by_token.findings[0].code == "labels_are_tags"
    assert acierto.evaluate(TRUTH, GIVEN, multilabel=True).to_dict()["task"] == "multilabel"
    for sets in ([["B-cell", "T-cell"], ["B-cell"]], [["A", "O"], ["B"], ["O"]]):
        assert acierto.evaluate(sets, sets).to_dict()["task"] == "multilabel"


def test_repeating_entities_within_a_sentence_adds_no_evidence():
    truth, predicted = [["B-a", "O"]] * 40, [["B-a", "O"]] * 30 + [["O", "O"]] * 10
    once, often = (
        acierto.evaluate([row * n for row in truth], [row * n for row in predicted]) for n in (1, 9)
    )
    assert often["f1_micro"].low == pytest.approx(once["f1_micro"].low)
    assert often.table("classes")["recall_low"] == pytest.approx([once["recall_micro"].low])
    clustered = acierto.evaluate(truth, predicted, cluster=np.arange(40) // 5)
    assert clustered["f1_micro"].low < once["f1_micro"].low


def test_types_that_err_in_the_same_sentences_are_one_piece_of_evidence():
    right, wrong = ["B-a", "B-b"], ["O", "O"]
    together = acierto.evaluate([right] * 4000, [right, wrong] * 2000)["recall_macro"]
    apart = acierto.evaluate([right] * 4000, [right, wrong, ["B-a", "O"], ["O", "B-b"]] * 1000)
    half = 1.96 * (0.25 / 4000) ** 0.5
    assert 0.5 - together.low == pytest.approx(half, rel=0.02)
    assert 0.5 - apart["recall_macro"].low == pytest.approx(half / 2**0.5, rel=0.02)


def test_macro_averages_are_compared_sentence_by_sentence():
    right = ["B-a", "B-b"]
    models = {"old": [right, ["O", "O"]] * 2000, "new": [right, right, right, ["O", "O"]] * 1000}
    found = acierto.compare([right] * 4000, models, fail_if_worse="recall_macro")["new"]
    half = 1.96 * (0.25 * 0.75 / 4000) ** 0.5  # a quarter of the sentences gain all their entities
    assert found["recall_macro"].low == pytest.approx(0.25 - half, abs=3e-4)


def test_macro_limits_do_not_depend_on_batches_slices_or_counts():
    generator = np.random.default_rng(0)
    truth = random_tags(generator, "B", [4] * 60)
    given = damaged(generator, truth, 0.3)
    parts = (acierto.tally(truth[at:], given[at:]) for at in (0, 30, 0))
    counted = acierto.evaluate(truth, given, count=[2] * 30 + [3] * 30, by=[0, 1] * 30)
    assert acierto.evaluate(sum(parts))["f1_macro"].low == pytest.approx(counted["f1_macro"].low)


def test_a_long_tail_of_types_has_no_macro_interval():
    tags = [[f"B-t{at}"] for at in range(20)]
    assert acierto.evaluate(tags, tags)["f1_macro"].reason == "thin_classes"
    in_clusters = acierto.evaluate(tags * 5, tags * 5, cluster=[*range(20)] * 5)
    assert in_clusters["f1_macro"].reason == "thin_classes"


def test_batches_are_added_and_saved_whole(tmp_path):
    options = {"scheme": "iob2", "by": ["x", "y"], "weight": [1, 2], "cluster": [1, 2]}
    halves = [acierto.tally(TRUTH[at : at + 2], GIVEN[at : at + 2], **options) for at in (0, 2)]
    sum(halves).save(tmp_path / "all.tally")
    found = acierto.evaluate(data=tmp_path / "all.tally").to_dict()
    assert list(found["entity_errors"].values()) == [1, 2, 1, 2]
    assert [one["metrics"]["f1_micro"]["value"] for one in found["slices"]] == [2 / 5, 0]


def test_a_batch_with_no_span_adds_to_the_others():
    total = acierto.tally([[], []], [[], []]) + acierto.tally(TRUE_SPANS, GIVEN_SPANS)
    result = acierto.evaluate(total)
    assert (result.rows, result.to_dict()["entity_errors"]) == (6, ONE_OF_EACH)


def test_runs_are_averaged_and_compared():
    rows = {"id": [*range(4)] * 2, "seed": [1] * 4 + [2] * 4, "truth": TRUTH * 2}
    rows |= {"old": [*GIVEN[:3], TRUTH[3], *TRUTH], "new": TRUTH * 2}
    mean = (2 / 7 + 1) / 2
    assert acierto.evaluate(data=rows, predicted="old")["f1_micro"].value == pytest.approx(mean)
    compared = acierto.compare(data=rows, predicted=["old", "new"])
    assert compared["new"]["f1_micro"].difference == pytest.approx(1 - mean)


def test_slices_comparisons_and_monitoring_see_a_worse_tagger():
    generator = np.random.default_rng(0)
    truth = random_tags(generator, "B", [5] * 200)
    good, poor = (damaged(generator, truth, share) for share in (0.1, 0.5))
    mixed = {"truth": truth, "predicted": good[:100] + poor[100:], "week": np.arange(200) // 100}
    sliced = acierto.evaluate(data=mixed, by="week", require_each="recall_micro>=0.7")
    assert (sliced.table("slices")["weak"].tolist(), sliced.passed) == ([False, True], False)
    compared = acierto.compare(truth, {"good": good, "poor": poor})
    assert compared["poor"]["f1_micro"].verdict == "worse"
    reference = {"truth": truth, "predicted": damaged(generator, truth, 0.1)}
    watched = acierto.monitor(data=mixed, reference=reference, period="week")
    unlabelled = acierto.monitor(
        data={"predicted": damaged(generator, truth, 0.9)}, reference=reference
    )
    assert (watched.status, unlabelled.status) == ("worse", "moved")
    assert "De las entidades reales" in sliced.render("html", lang="es")


def test_each_conll_file_has_its_own_documents(tmp_path):
    sentence = "Ana B-PER B-PER\nvino O O\n\n"
    texts = [sentence, f"-DOCSTART- O O\n\n{sentence}" * 2, sentence]
    for number, text in enumerate(texts):
        (tmp_path / f"{number}.conll").write_text(text)
    result = acierto.evaluate(data=sorted(tmp_path.iterdir()), cluster="document")
    assert result.to_dict()["clusters"] == 4
