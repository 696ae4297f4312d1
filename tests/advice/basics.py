"""Advice on columns, labels, files, tallies and the commands' plain options."""

import sqlite3
from contextlib import closing
from functools import partial

import numpy as np

import acierto
from tests.advice import add, adding, drop, instead, rows, swap, using

# The messages that no small input provokes.
OUT_OF_REACH = {
    "cli.out_of_memory": "needs the memory to run out",
    "files.many_scores": "needs the memory to run out",
    "engines.many_scores": "needs the memory to run out",
    "files.many_labels": "needs two million labels",
    "engines.spark_encoding": "needs Spark",
    "engines.spark_header": "needs Spark",
    "engines.spark_passes_over": "needs Spark",
}


TWO = "0,0,0.2 0,0,0.1 0,1,0.6 1,0,0.4 1,1,0.7 1,1,0.9"
THREE = "a,a,.7,.2,.1 b,b,.2,.6,.2 c,c,.1,.1,.8 a,b,.3,.5,.2 c,c,.2,.3,.5 b,b,.1,.8,.1"
MODELS = "0,0,0,.2,.1 0,1,0,.6,.3 1,0,1,.4,.8 1,1,1,.7,.9 0,0,1,.1,.6"
FILES = {
    "two.csv": rows("truth,pred,score", TWO, 4),
    "labels.csv": rows("truth,pred,x", TWO, 4),
    "unnamed.csv": rows("truth,u,v,w", "0,0,.2,0 0,1,.6,1 1,0,.4,1 1,1,.9,0"),
    "no_truth.csv": rows("u,pred,v", "0,0,1 0,1,1 1,0,0 1,1,1"),
    "answers.csv": rows("truth", "0 0 1 1"),
    "column.csv": rows("", "0 1 1 1"),
    "constant.csv": rows("truth,score", "0,.3 1,.3 0,.3"),
    "no_header.csv": rows("", "0,0 0,1 1,0 1,1"),
    "truths.csv": rows("truth,actual,pred", "0,0,1 0,1,1 1,0,0 1,1,1"),
    "models.csv": rows("truth,pred_old,pred_new,score_old,score_new", MODELS, 4),
    "scores.csv": rows("truth,pred,u,score_old,score_new", MODELS, 4),
    "rivals.csv": rows("truth,pred_old,pred_new,u,v", MODELS, 4),
    "three.csv": rows("truth,pred,p_a,p_b,p_c", THREE),
    "absent_class.csv": rows("truth,p_a,p_b,p_c", "a,.7,.2,.1 b,.2,.6,.2"),
    "three_unnamed.csv": rows("truth,pred,u,v,w", THREE),
    "three_scores.csv": rows("truth,u,v,w", "a,.7,.2,.1 b,.2,.6,.2 c,.1,.1,.8"),
    "three_models.csv": rows("truth,old,new,u,v", "a,a,b,.1,.2 b,b,b,.5,.3 c,a,c,.7,.9"),
    "pets.csv": rows("truth,score,rival", "cat,.2,.1 cat,.6,.3 cat,.1,.2 dog,.4,.8 dog,.9,.7", 4),
    "pet_scores.csv": rows(
        "truth,p_cat,cat_score,p_dog", "cat,.8,.7,.2 cat,.4,.3,.6 dog,.1,.2,.9 dog,.3,.4,.7"
    ),
    "one_class.csv": rows("truth,score", "cat,.2 cat,.7"),
    "reader_and_margin.csv": rows("truth,reader,margin", "0,1,-2 0,0,1.5 1,1,-1 1,0,3", 5),
    "margins.csv": rows("truth,score", "0,-2.5 0,1.5 1,-0.5 1,3.5", 5),
    "tied.csv": rows("truth,score", "0,.9 1,.9 0,.2 1,.2"),
    "many.csv": rows("truth,score", " ".join(f"{n % 2},{(n + 1) / 41}" for n in range(40))),
    "blank_prediction.csv": rows("truth,pred,rival,score", "0,0,0,.2 0,,1,.6 1,1,1,.9 1,0,1,.4"),
    "na_prediction.csv": rows("truth,pred", "a,a b,NA b,b a,b"),
    "blank_truth.csv": rows("truth,pred", "0,0 ,1 1,1 1,0"),
    "all_blank.csv": rows("truth,pred,u,v", "0,,0,0 1,,1,1 1,,1,0"),
    "bad_score.csv": rows("truth,score,other", "0,.2,.2 1,high,.8 1,.7,.7"),
    "amounts.csv": rows("truth,pred,half,zero,w", "0,0,.5,0,1 0,1,1.5,0,2 1,1,2,0,1"),
    "ids.csv": rows("truth,pred,key", " ".join(f"{n % 2},{n % 3 % 2},{n}" for n in range(30))),
    "grades.csv": rows("truth,pred", " ".join(f"{n / 4},{n // 4}" for n in range(20))),
    "disjoint.csv": rows("truth,pred", "a,c b,d a,d"),
    "spellings.csv": rows("truth,pred", "cat,Cat dog,dog cat,dog cat,cat"),
    "sets.csv": rows("truth,pred", "a|b,a a,a|b b,b c,b|c"),
    "set_scores.csv": rows("truth,a,b", "a|b,.9,.6 a,.7,.4 b,.2,.8"),
    "empty_sets.csv": rows("truth,pred", "|,| |,|"),
    "lists.csv": "truth,pred\n\"['a', 'b']\",['a']\n['a'],\"['a', 'b']\"\n",
    "slices.csv": rows(
        "truth,pred,key,half", " ".join(f"{n % 999},{n % 998},{n},{n % 2}" for n in range(12000))
    ),
    "keyed.csv": rows("id,pred", "k1,0 k2,1 k3,1 k4,0"),
    "shuffled.csv": rows("id,truth", "k3,1 k1,0 k4,1 k2,0"),
    "longer.csv": rows("id,truth", "k1,0 k2,0 k3,1 k4,1 k5,1"),
    "matrix.csv": rows("", "5,1 2,7"),
    "named_matrix.csv": rows("truth\\predicted,a,b", "a,5,1 b,2,7"),
    "cells.csv": rows("truth,pred,n", "0,0,5 0,1,1 1,0,2 1,1,7"),
    "wide_matrix.csv": rows("", ",".join("1" * 5001), 2),
    "pycaret.csv": rows("renewed,Label,Score", "0,0,.1 0,0,.2 1,1,.8 1,1,.9 1,0,.4 0,0,.3"),
    "marks.csv": rows("target,output,score,x", "no,no,1,.1 no,yes,0,.6 yes,yes,1,.9 yes,no,0,.4"),
    "no_answer.csv": rows("y,m,score", "0,0,.9 1,1,.8 1,0,.6"),
    "confidences.csv": rows(
        "y,pred_a,pred_b,confidence_1,confidence_2",
        "0,0,0,.9,.8 1,1,1,.8,.9 1,0,1,.6,.7 0,1,0,.7,.95",
    ),
    "unclear.csv": rows("truth,pred,score", "0,0,.9 0,0,.8 1,0,.6 1,0,.7"),
    "gaps.csv": rows("truth,pred,confidence", "0,0,.9 1,1,.8 1,0,.6 0,1,.7 1,,.55", 4),
    "rising.csv": rows(
        "truth,pred,confidence", " ".join(f"{n % 2},{n % 3 % 2},{0.5 + n / 99}" for n in range(40))
    ),
    "large.csv": rows("truth,pred,score,x", "0,0,900,.9 1,1,800,.8 1,0,600,.6"),
    "mostly_passed.csv": rows("truth,pred", "yes,yes no,no" + " yes,pass no,pass" * 4, 20),
    "passed_noes.csv": rows("truth,pred", "yes,yes no,pass", 20),
    "mostly_blank.csv": rows("truth,pred", "0,0 1,1 0, 1, 0, 1, 0, 1,", 10),
    "blank_negatives.csv": rows("truth,pred", "0, 1,1", 10),
    "low_scores.csv": rows("truth,a,b", "a|b,.3,.3 a,.3,.1 b,.1,.3", 20),
    "spaced.csv": "id,pred\nk1,0\n,\nk2,1\nk3,1\nk4,0\n",
    "spaced_truth.csv": "id,truth\nk1,0\nk2,0\nk3,1\n,\nk4,1\n",
    "reversed.csv": rows("truth,score", "0,.9 0,.8 0,.6 1,.1 1,.2 1,.7", 10),
}


DB = "--database sqlite:///rows.db"
CONFIDENCE = "--score-is-confidence"
COUNTS = "evaluate --counts tp=5,fp=10,fn=15,tn=70"
BY_CLASS = "--score a=u --score b=v --score c=w"
BOTH_LABELS = "--predicted pred_old --predicted pred_new"
BOTH_SCORES = "--score score_old --score score_new"
BINNED = "tally many.csv --max-bins 4 -o 1.tally && evaluate 1.tally"
GRID = np.array([[0.7, 0.2, 0.1], [0.1, 0.8, 0.1]])
ONE_HOT = np.array([[1, 0, 1], [0, 1, 0]])


def evaluating(*arrays, **keywords):
    return partial(acierto.evaluate, *arrays, **keywords)


def table_of(kind, data, **keywords):
    return acierto.evaluate(data=data, **keywords).table(kind)


def from_connection(**keywords):
    with closing(sqlite3.connect("rows.db")) as connection:
        return acierto.evaluate(data=connection, **keywords)


class AsynchronousConnection:
    def cursor(self): ...

    async def commit(self): ...


# A message, what provokes it (a command line or a call), and each way out that it offers.
# A message has a line for each command or route on which its advice could go wrong.
ERRORS = [
    ("cli.unknown_option", "evaluate two.csv --zzz", swap("--zzz", "--help")),
    ("cli.misspelt_option", "evaluate two.csv --treshold 0.3", swap("--treshold", "--threshold")),
    ("cli.option_elsewhere", "evaluate two.csv --budget 3", instead("evaluate --help")),
    ("cli.given_twice", "evaluate two.csv --seed 1 --seed 2", drop("--seed 2")),
    ("cli.needs_value", "evaluate two.csv --threshold", add("0.3")),
    ("cli.takes_no_value", "evaluate two.csv --exact-labels=yes", drop("=yes")),
    ("cli.tally_needs_output", "tally two.csv", add("-o day.tally")),
    ("columns.no_header", "evaluate no_header.csv", add("--truth 1 --predicted 2")),
    ("columns.no_header", "evaluate column.csv", add("--truth-file answers.csv")),
    (
        "columns.no_truth",
        "evaluate no_truth.csv",
        add("--truth u"),
        add("--truth-file answers.csv"),
    ),
    ("columns.no_predicted", "evaluate unnamed.csv", add("--predicted u"), add("--score v")),
    ("columns.no_score", "decide labels.csv", add("--score x")),
    ("columns.no_score", "evaluate labels.csv --threshold 0.3", add("--score x")),
    ("columns.several_truth", "evaluate truths.csv", add("--truth actual")),
    ("columns.several_predicted", "evaluate rivals.csv", add("--predicted pred_new")),
    (
        "columns.several_score",
        "evaluate scores.csv",
        add("--score score_new"),
        add("--predicted pred"),
    ),
    ("columns.several_score", "decide scores.csv", add("--score score_new")),
    ("columns.several_score", "evaluate scores.csv --threshold 0.3", add("--score score_new")),
    ("columns.truth_may_be_prediction", "evaluate pycaret.csv", add("--truth renewed")),
    (
        "columns.score_marks",
        "evaluate marks.csv --score score",
        drop("--score score"),
        swap("--score score", "--score x"),
    ),
    (
        "columns.confidence_needs_prediction",
        f"evaluate no_answer.csv {CONFIDENCE}",
        add("--predicted m"),
    ),
    (
        "columns.confidence_in_compare",
        "compare confidences.csv --score confidence_1 --score confidence_2",
        add("--predicted pred_a --predicted pred_b"),
    ),
    ("meaning.unclear", "evaluate unclear.csv", add(CONFIDENCE), add("--score 1=score")),
    ("meaning.unclear", "decide unclear.csv", add(CONFIDENCE), add("--score 1=score")),
    (
        "meaning.needs_prediction_and_score",
        f"evaluate three.csv {CONFIDENCE} --score p_a --score p_b --score p_c",
        swap("--score p_a --score p_b", "--predicted pred"),
        drop(CONFIDENCE),
    ),
    (
        "meaning.stated_twice",
        f"evaluate two.csv --predicted pred --score 1=score {CONFIDENCE}",
        drop("1="),
        drop(CONFIDENCE),
    ),
    (
        "meaning.no_scale",
        f"evaluate large.csv --score score {CONFIDENCE}",
        swap("--score score", "--score x"),
        drop(CONFIDENCE),
    ),
    (
        "meaning.unanswered",
        "evaluate gaps.csv --missing wrong",
        swap("wrong", "drop"),
        add("--predicted pred"),
    ),
    ("meaning.binned", "decide rising.csv --max-bins 4", drop("--max-bins 4")),
    (
        "meaning.other_class",
        "evaluate pet_scores.csv --score cat=p_cat --positive dog",
        swap("dog", "cat"),
        swap("cat=p_cat", "p_dog"),
    ),
    (
        "decide.errors.undefined_under_rules",
        "decide two.csv --maximize precision --subject-to 'recall.value<=0'",
        swap("<=0", "<=0.5"),
        swap("precision", "f1"),
    ),
    (
        "decide.errors.undefined_under_budget",
        "decide tied.csv --maximize precision --subject-to 'fpr.value<=0.5' --budget 1",
        swap("1", "2"),
        swap("precision", "recall"),
    ),
    ("files.unpaired_gap", "evaluate spaced.csv --truth-file spaced_truth.csv", add("--id id")),
    (
        "compare.errors.nothing_shared",
        "compare reader_and_margin.csv --predicted reader --score margin",
        add("--threshold 0"),
    ),
    (
        "compare.errors.one_model",
        "compare models.csv --score score_old",
        add("--score score_new"),
        swap("compare", "evaluate"),
    ),
    ("compare.errors.which_models", "compare models.csv", add(BOTH_LABELS), add(BOTH_SCORES)),
    ("compare.errors.which_reference", "compare rivals.csv --fail-if-worse f1", add(BOTH_LABELS)),
    (
        "compare.errors.scores_of_classes",
        "compare pet_scores.csv --score p_cat --score p_dog",
        swap("--score p_dog", "--score cat_score --positive cat"),
        swap("compare", "evaluate"),
    ),
    (
        "compare.errors.scores_need_two",
        "compare three_scores.csv --score u --score v",
        instead("compare three_models.csv --predicted old --predicted new"),
        swap(
            "compare three_scores.csv --score u --score v", f"evaluate three_scores.csv {BY_CLASS}"
        ),
    ),
    (
        "compare.errors.gate_needs_average",
        "compare three_models.csv --predicted old --predicted new --fail-if-worse f1",
        swap("f1", "f1_macro"),
    ),
    (
        "compare.errors.gate_untestable",
        f"compare models.csv {BOTH_SCORES} --fail-if-worse calibration_error",
        swap("calibration_error", "f1"),
        swap("calibration_error", "roc_auc"),
    ),
    (
        "engines.unknown_data",
        evaluating(data=3),
        using(data="two.csv"),
        instead(partial(from_connection, table="t")),
    ),
    ("engines.needs_text", f"evaluate {DB} --table ' '", swap("' '", "t")),
    ("engines.two_sources", f"evaluate two.csv {DB} --table t", drop("two.csv")),
    (
        "engines.table_or_query",
        f"evaluate {DB}",
        add("--table t"),
        add("--query 'SELECT * FROM t'"),
    ),
    (
        "engines.needs_database",
        "evaluate two.csv --spark local --table t",
        swap("two.csv --spark local", DB),
    ),
    (
        "engines.asynchronous",
        evaluating(data=AsynchronousConnection(), table="t"),
        using(data=None, database="sqlite:///rows.db"),
    ),
    (
        "engines.one_statement",
        f"evaluate {DB} --query 'SELECT * FROM t; SELECT 1'",
        drop("; SELECT 1"),
    ),
    (
        "engines.unknown_url",
        "evaluate --database rows.db --table t",
        swap("rows.db", "sqlite:///rows.db"),
    ),
    ("engines.spark_needs_paths", "evaluate - --spark local", instead("evaluate two.csv")),
    (
        "errors.nothing_to_judge",
        evaluating([0, 1]),
        using(predicted=[0, 1]),
        using(score=[0.2, 0.7]),
    ),
    ("errors.nothing_to_judge", partial(acierto.decide, [0, 1]), using(score=[0.2, 0.7])),
    ("errors.nothing_to_judge", evaluating([0, 1], threshold=0.3), using(score=[0.2, 0.7])),
    (
        "errors.several_inputs",
        f"{COUNTS} --matrix matrix.csv",
        drop("--matrix matrix.csv"),
        instead("evaluate --matrix matrix.csv"),
    ),
    ("errors.all_dropped", "evaluate all_blank.csv --missing drop", add("--truth u --predicted v")),
    ("errors.or_label", "evaluate na_prediction.csv", add("--labels a,b,NA")),
    (
        "errors.missing_prediction",
        "evaluate blank_prediction.csv",
        add("--missing drop"),
        add("--missing wrong"),
    ),
    (
        "errors.missing_prediction",
        "compare blank_prediction.csv --predicted pred --predicted rival",
        add("--missing drop"),
        add("--missing wrong"),
    ),
    (
        "errors.missing_prediction",
        "decide blank_prediction.csv --predicted pred --score score",
        add("--missing drop"),
        add("--missing wrong"),
    ),
    (
        "few_labels.missing_set",
        evaluating([{"a"}, {"a", "b"}], [{"a"}, None]),
        using(missing="drop"),
    ),
    ("errors.missing_truth", "evaluate blank_truth.csv", add("--missing drop")),
    (
        "errors.wrong_needs_predictions",
        "evaluate many.csv --missing wrong",
        drop("--missing wrong"),
    ),
    (
        "errors.wrong_needs_predictions",
        "evaluate labels.csv --score x --missing wrong",
        drop("--missing wrong"),
        swap("--score x", "--predicted pred"),
    ),
    (
        "errors.wrong_needs_predictions",
        "evaluate labels.csv --score x --missing wrong --threshold 0.3",
        drop("--missing wrong"),
        instead("evaluate labels.csv --missing wrong --predicted pred"),
    ),
    (
        "errors.wrong_needs_predictions",
        f"compare models.csv {BOTH_SCORES} --missing wrong",
        drop("--missing wrong"),
        swap(BOTH_SCORES, BOTH_LABELS),
    ),
    (
        "errors.bad_score",
        "evaluate bad_score.csv --score score",
        swap("--score score", "--score other"),
    ),
    ("errors.bad_count", "evaluate amounts.csv --count half", swap("--count", "--weight")),
    ("errors.weights_all_zero", "evaluate amounts.csv --weight zero", drop("--weight zero")),
    (
        "errors.scores_as_labels",
        "evaluate two.csv --predicted score",
        swap("--predicted", "--score"),
    ),
    (
        "errors.truth_is_continuous",
        "evaluate grades.csv",
        add("--labels " + ",".join(str(n / 4) for n in range(20))),
    ),
    (
        "errors.ids_as_labels",
        "evaluate ids.csv --predicted key",
        swap("--predicted key", "--truth truth --predicted pred"),
    ),
    ("errors.no_shared_label", "evaluate disjoint.csv", add("--labels a,b,c,d")),
    ("errors.label_not_declared", "evaluate three.csv --labels a,b", swap("a,b", "a,b,c")),
    ("errors.unknown_positive", "evaluate pets.csv --positive eel", swap("eel", "dog")),
    ("errors.positive_needs_two", "evaluate three.csv --positive a", drop("--positive a")),
    (
        "errors.positive_multilabel",
        "evaluate sets.csv --multilabel '|' --positive a",
        drop("--positive a"),
    ),
    ("errors.positive_needed", "decide pets.csv", add("--positive dog")),
    ("errors.positive_needed", "evaluate pets.csv --require 'recall>=0.1'", add("--positive dog")),
    (
        "errors.positive_needed",
        "compare pets.csv --score score --score rival --fail-if-worse f1",
        add("--positive dog"),
    ),
    (
        "errors.score_matches_no_class",
        "evaluate three_unnamed.csv --score u --score v --score w",
        swap("--score u --score v --score w", BY_CLASS),
    ),
    (
        "errors.score_matches_no_class",
        "evaluate absent_class.csv --score p_a --score p_b --score p_c",
        add("--labels a,b,c"),
    ),
    (
        "errors.score_matches_no_class",
        f"evaluate models.csv {BOTH_SCORES}",
        swap("evaluate", "compare"),
    ),
    (
        "errors.scores_share_class",
        "evaluate pet_scores.csv --score p_cat --score cat_score",
        swap("p_cat --score cat_score", "cat=p_cat --score dog=cat_score"),
    ),
    ("errors.class_has_no_score", "evaluate three.csv --score p_a --score p_b", add("--score p_c")),
    ("errors.score_width", evaluating(["a", "b"], score=GRID), using(labels=["a", "b", "c"])),
    ("errors.score_order", evaluating(["10", "9"], score=GRID[:, :2]), using(labels=["10", "9"])),
    ("errors.score_of_one_class", "evaluate one_class.csv", add("--labels cat,dog --positive dog")),
    (
        "errors.one_score_many_classes",
        "evaluate three_models.csv --score u",
        add("--predicted old"),
    ),
    (
        "errors.one_score_many_classes",
        "evaluate three_scores.csv --score u",
        swap("--score u", BY_CLASS),
    ),
    (
        "errors.one_score_many_classes",
        "decide three_models.csv --score u",
        swap("decide", "evaluate --predicted old"),
    ),
    (
        "errors.one_score_many_classes",
        "evaluate three_scores.csv --score u --threshold 0.3",
        swap("--score u --threshold 0.3", BY_CLASS),
    ),
    (
        "errors.threshold_needs_score",
        f"{COUNTS} --threshold 0.3",
        drop("--threshold 0.3"),
        swap(COUNTS, "evaluate labels.csv --score x"),
    ),
    ("errors.threshold_needs_two", "evaluate three.csv --threshold 0.3", drop("--threshold 0.3")),
    (
        "errors.threshold_with_predictions",
        "evaluate two.csv --predicted pred --threshold 0.3",
        drop("--predicted pred"),
        drop("--threshold 0.3"),
    ),
    (
        "errors.threshold_after_binning",
        f"{BINNED} --threshold 0.3",
        swap("-o", "--threshold 0.3 -o"),
    ),
    (
        "errors.threshold_after_multilabel",
        "tally set_scores.csv --multilabel '|' --score a --score b -o 1.tally"
        " && evaluate 1.tally --threshold 0.3",
        swap("-o", "--threshold 0.3 -o"),
    ),
    (
        "errors.bins_need_one_score",
        "evaluate labels.csv --max-bins 4",
        add("--score x"),
        drop("--max-bins 4"),
    ),
    ("errors.bins_need_one_score", "evaluate three.csv --max-bins 4", drop("--max-bins 4")),
    (
        "errors.grid_width",
        evaluating(ONE_HOT, ONE_HOT, labels=["a", "b"]),
        using(labels=["a", "b", "c"]),
    ),
    (
        "errors.not_indicator",
        evaluating(ONE_HOT, predicted=GRID),
        using(predicted=None, score=GRID),
    ),
    (
        "errors.no_labels_in_sets",
        "evaluate empty_sets.csv --multilabel '|'",
        swap("empty_sets", "sets"),
    ),
    (
        "errors.other_separator",
        "evaluate sets.csv --multilabel ';'",
        swap(";", "|"),
        drop("--multilabel ';'"),
    ),
    (
        "errors.lists_as_labels",
        "evaluate lists.csv",
        add("--multilabel ,"),
        add("""--labels "['a'],\\"['a', 'b']\\"" """),
    ),
    (
        "errors.multilabel_options",
        "evaluate sets.csv --multilabel '|' --missing wrong",
        drop("--missing wrong"),
    ),
    (
        "errors.too_many_slices",
        "evaluate slices.csv --by key",
        instead("evaluate three.csv --by pred"),
    ),
    ("errors.four_counts", "evaluate --counts tp=5", swap("tp=5", "tp=5,fp=10,fn=15,tn=70")),
    ("errors.counts_fix_positive", f"{COUNTS} --positive 0", drop("--positive 0")),
    ("errors.transpose_needs_matrix", "evaluate two.csv --transpose", drop("--transpose")),
    (
        "errors.needs_file",
        f"evaluate {DB} --table t --sheet second",
        drop("--sheet second"),
        swap(f"{DB} --table t", "book.xlsx"),
    ),
    ("errors.needs_database", "evaluate two.csv --table t", drop("--table t"), swap("two.csv", DB)),
    (
        "errors.option_with_tally",
        "tally amounts.csv -o 1.tally && evaluate 1.tally --weight w",
        drop("--weight w"),
        instead("tally amounts.csv --weight w -o 1.tally && evaluate 1.tally"),
    ),
    ("errors.metric_needs_scores", "evaluate labels.csv --metric roc_auc", add("--score x")),
    (
        "errors.metric_needs_scores",
        f"{COUNTS} --metric roc_auc",
        swap(COUNTS, "evaluate labels.csv --score x"),
    ),
    (
        "errors.metric_needs_scores",
        f"compare models.csv {BOTH_LABELS} --metric roc_auc",
        swap(BOTH_LABELS, BOTH_SCORES),
    ),
    (
        "errors.metric_needs_class_scores",
        "evaluate three_unnamed.csv --metric roc_auc_macro --predicted pred --score w",
        swap("--score w", BY_CLASS),
        drop("--metric roc_auc_macro"),
    ),
    (
        "errors.metric_needs_class_scores",
        "evaluate two.csv --metric top2_accuracy",
        drop("--metric top2_accuracy"),
    ),
    ("errors.metric_needs_threshold", "evaluate margins.csv --metric f1", add("--threshold 0")),
    (
        "errors.metric_needs_threshold",
        "evaluate margins.csv --errors wrong.csv",
        add("--threshold 0"),
    ),
    (
        "errors.profit_needs_prices",
        "decide two.csv --maximize profit",
        add("--gain 9"),
        add("--cost 1"),
        add("--miss-cost 3"),
    ),
    (
        "errors.profit_needs_prices",
        "evaluate rivals.csv --metric profit",
        swap("evaluate", "compare --gain 9"),
    ),
    ("errors.decide_needs_score", "decide labels.csv --predicted pred", add("--score x")),
    (
        "errors.decide_needs_score",
        "tally labels.csv -o 1.tally && decide 1.tally",
        swap("-o", "--score x -o"),
    ),
    (
        "errors.objective_undefined",
        "decide tied.csv --maximize precision --budget 1",
        swap("1", "2"),
        swap("precision", "recall"),
    ),
    ("decide.errors.always_undefined", "decide constant.csv --maximize mcc", swap("mcc", "f1")),
    (
        "errors.apply_needs_selected",
        "decide two.csv --apply many.csv",
        add("--selected chosen.csv"),
    ),
    (
        "errors.errors_need_rows",
        "tally two.csv -o 1.tally && evaluate 1.tally --errors wrong.csv",
        swap("evaluate 1.tally", "evaluate two.csv"),
    ),
    (
        "errors.errors_multilabel",
        "evaluate sets.csv --multilabel '|' --errors wrong.csv",
        drop("--errors wrong.csv"),
    ),
    ("errors.table_needs_slices", partial(table_of, "slices", "amounts.csv"), using(by="w")),
    ("errors.table_needs_score", partial(table_of, "thresholds", "labels.csv"), using(score="x")),
    (
        "errors.table_needs_probabilities",
        partial(table_of, "reliability", "labels.csv"),
        using(score="x"),
    ),
    ("errors.option.choice", "evaluate two.csv --missing skip", swap("skip", "drop")),
    ("errors.option.number", "evaluate two.csv --threshold high", swap("high", "0.7")),
    ("errors.option.amount", "decide two.csv --gain 9 --cost -5", swap("-5", "5")),
    ("errors.option.whole", "decide two.csv --budget 5,000", swap("5,000", "5000")),
    ("errors.option.share", "evaluate two.csv --confidence 95", swap("95", "0.95")),
    ("errors.option.too_few_bins", "evaluate two.csv --max-bins 3", swap("3", "4")),
    ("errors.option.separator", "evaluate sets.csv --multilabel ''", swap("''", "'|'")),
    ("errors.option.labels", evaluating([0, 1], [0, 1], labels={0, 1}), using(labels=[0, 1])),
    (
        "errors.cannot_add.score_classes",
        adding("pets.csv --score cat=score", "pets.csv --score dog=score"),
        swap("cat=", "dog="),
    ),
    (
        "errors.cannot_add.slices",
        adding("amounts.csv --by w", "amounts.csv"),
        swap("-o 2", "--by w -o 2"),
    ),
    (
        "errors.cannot_add.weights",
        adding("amounts.csv --weight w", "amounts.csv"),
        swap("-o 2", "--weight w -o 2"),
    ),
    (
        "errors.cannot_add.labels",
        adding("two.csv --labels 0,1", "two.csv --labels 1,0"),
        swap("1,0", "0,1"),
        instead(adding("two.csv", "two.csv") + " --labels 1,0"),
    ),
    (
        "errors.cannot_add.positive",
        adding("pets.csv --positive cat", "pets.csv --positive dog"),
        swap("cat", "dog"),
    ),
    (
        "errors.cannot_add.threshold",
        adding("many.csv --threshold 0.3", "many.csv --threshold 0.4"),
        swap("0.4", "0.3"),
    ),
    (
        "storage.thresholds_differ",
        adding("many.csv --max-bins 4 --threshold 0.3", "many.csv --max-bins 4"),
        swap("-o 2", "--threshold 0.3 -o 2"),
    ),
    ("output.stdout_closed", "evaluate two.csv >closed", swap(">", "-o report.txt >")),
    ("output.stdout_failed", "evaluate two.csv >unwritable", swap(">", "-o report.txt >")),
    ("files.sheet_alone", "evaluate two.csv --sheet second", drop("--sheet second")),
    (
        "files.several_tables",
        "evaluate book.xlsx",
        add("--sheet second"),
        swap("book.xlsx", "book.xlsx[second]"),
    ),
    ("files.sheet_twice", "evaluate book.xlsx[second] --sheet 1", drop("--sheet 1")),
    ("files.several_sheets", "evaluate --matrix matrices.xlsx", add("--sheet second")),
    ("columns.no_truth", "evaluate keyed.csv --id id", add("--truth-file shuffled.csv")),
    ("files.id_alone", "evaluate ids.csv --id key", drop("--id key")),
    (
        "files.lengths",
        "evaluate keyed.csv --truth-file longer.csv",
        swap("longer", "answers"),
        swap("longer.csv", "shuffled.csv --id id"),
    ),
    ("files.order", "evaluate keyed.csv --truth-file shuffled.csv", add("--id id")),
    (
        "files.matrix_shape",
        "evaluate --matrix no_header.csv",
        swap("--matrix", "--truth 1 --predicted 2"),
    ),
    (
        "files.matrix_large",
        "evaluate --matrix wide_matrix.csv",
        instead("evaluate cells.csv --count n"),
    ),
    ("files.matrix_repeated", "evaluate --matrix cells.csv", drop("--matrix")),
    ("files.matrix_axes", "evaluate --matrix named_matrix.csv --transpose", drop("--transpose")),
]

# The same, for reports that are made but carry a finding, which the way out must remove.
FINDINGS = [
    (
        "findings.positive_assumed",
        "evaluate pets.csv",
        add("--positive dog"),
        add("--positive cat"),
    ),
    ("findings.order_assumed", "evaluate three.csv --metric kappa_linear", add("--labels c,a,b")),
    (
        "findings.threshold_needed",
        "evaluate margins.csv",
        add("--threshold 0"),
        swap("evaluate", "decide"),
    ),
    (
        "findings.no_skill.worse_with_gaps",
        "evaluate mostly_blank.csv --missing wrong",
        swap("wrong", "drop"),
    ),
    ("findings.no_skill.worse_with_strays", "evaluate mostly_passed.csv", add("--invalid drop")),
    ("findings.no_skill.constant_with_strays", "evaluate passed_noes.csv", add("--invalid drop")),
    (
        "findings.no_skill.constant_with_gaps",
        "evaluate blank_negatives.csv --missing wrong",
        swap("wrong", "drop"),
    ),
    (
        "findings.threshold_misses.multilabel",
        "evaluate low_scores.csv --multilabel '|' --score a --score b",
        add("--threshold 0.2"),
    ),
    (
        "findings.no_threshold_fits.budget",
        "decide two.csv --subject-to 'recall.value>=1' --budget 3",
        swap("3", "16"),
    ),
    ("findings.labels_merged", "evaluate spellings.csv", add("--exact-labels")),
    (
        "findings.score_reversed",
        "evaluate reversed.csv",
        add("--positive 0"),
        add("--score 0=score"),
    ),
]
