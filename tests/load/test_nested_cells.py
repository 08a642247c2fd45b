"""Records, lists and named scores read alike in every container."""

import json
import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest

from reportgen.load.read.files import find_files
from reportgen.load.read.opening import open_shards
from reportgen.load.read.records import record_columns
from reportgen.load.read.reshaping import needing_reshaping
from reportgen.load.read.values import Held, table_columns
from reportgen.settings import Settings


def _saved(save):
    def contain(rows, path):
        save(rows, path)
        return path

    return contain


def _printed(rows, spell):
    return pd.DataFrame(rows).map(lambda cell: spell(cell) if isinstance(cell, dict | list) else cell)


def _through_pandas(rows):
    """Lists come back as NumPy arrays."""
    return pa.Table.from_pylist(rows).to_pandas()


CONTAINERS = {
    "json": _saved(lambda rows, path: path.write_text(json.dumps(rows))),
    "json lines": _saved(lambda rows, path: path.write_text("\n".join(map(json.dumps, rows)))),
    "parquet": _saved(lambda rows, path: pq.write_table(pa.Table.from_pylist(rows), path)),
    "feather": _saved(lambda rows, path: pyarrow.feather.write_feather(pa.Table.from_pylist(rows), path)),
    "csv of json": _saved(lambda rows, path: _printed(rows, json.dumps).to_csv(path)),
    "csv of python": _saved(lambda rows, path: _printed(rows, repr).to_csv(path)),
    "csv of numpy": _saved(lambda rows, path: _through_pandas(rows).to_csv(path)),
    "records": lambda rows, _: rows,
    "pandas": lambda rows, _: pd.DataFrame(rows),
    "pandas of arrays": lambda rows, _: _through_pandas(rows),
    "pandas of arrow": lambda rows, _: pa.Table.from_pylist(rows).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda rows, _: pl.from_arrow(pa.Table.from_pylist(rows)),
    "arrow": lambda rows, _: pa.Table.from_pylist(rows),
}
TRUTH = ["ant", "bee", "fly"]
RANKED = [
    [("bee", 0.5), ("ant", 0.375), ("fly", 0.125)],
    [("bee", 0.75), ("fly", 0.1875), ("ant", 0.0625)],
    [("fly", 0.625), ("ant", 0.25), ("bee", 0.125)],
]
BY_CLASS = {"ant": [0.375, 0.0625, 0.25], "bee": [0.5, 0.75, 0.125], "fly": [0.125, 0.1875, 0.625]}
SHAPES = {
    "dict": lambda pairs: {"scores": dict(pairs)},
    "pipeline": lambda pairs: {"scores": [{"label": c, "score": p} for c, p in pairs]},
    "warehouse": lambda pairs: {"predictions": [{"prob": p, "label": c} for c, p in pairs]},
    "batch of one": lambda pairs: {"scores": [[{"cls": c, "conf": p} for c, p in pairs]]},
    "two lists": lambda pairs: {"labels": [c for c, _ in pairs], "scores": [p for _, p in pairs]},
    "any name": lambda pairs: {"options": [c for c, _ in pairs], "probs": [p for _, p in pairs]},
    "record of lists": lambda pairs: {
        "prediction": {"classes": [c for c, _ in pairs], "scores": [p for _, p in pairs]}
    },
}


@pytest.fixture(params=CONTAINERS)
def contain(request, tmp_path):
    return lambda rows: CONTAINERS[request.param](rows, tmp_path / "rows")


def named(predictions, codes):
    return [predictions.problem.classes[at] for at in codes]


def by_class(predictions):
    scores = predictions.outputs[0].scores
    return dict(zip(predictions.problem.classes, scores.tolist(), strict=True))


def rows_of(shape, keep=3):
    return [
        {"y_true": true, **SHAPES[shape](pairs[:keep])} for true, pairs in zip(TRUTH, RANKED, strict=True)
    ]


@pytest.mark.parametrize("shape", SHAPES)
def test_scores_are_read_by_their_names(read, contain, shape):
    assert by_class(read(contain(rows_of(shape)))) == BY_CLASS


@pytest.mark.parametrize("keep", [1, 2])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_top_few_give_a_prediction_and_its_confidence(read, contain, shape, keep):
    predictions = read(contain(rows_of(shape, keep)))
    assert predictions.problem.models[0].score_type == "confidence"
    assert named(predictions, predictions.outputs[0].predicted) == ["bee", "bee", "fly"]
    assert predictions.outputs[0].scores.tolist() == [0.5, 0.75, 0.625]


@pytest.mark.parametrize(
    "flags", [{"score": "scores"}, {"pred": "scores"}, {"score": "scores", "pred": "labels"}]
)
def test_the_top_few_may_be_named_by_either_flag(read, flags):
    predictions = read(rows_of("two lists", 2), **flags)
    assert predictions.problem.models[0].score_type == "confidence"
    assert predictions.outputs[0].scores.tolist() == [0.5, 0.75, 0.625]


def test_the_top_few_are_known_however_late_the_classes_vary(read):
    rows = [rows_of("pipeline", 2)[0]] * 300 + rows_of("pipeline", 2) * 20
    assert read(rows).rows.used == 360


def test_the_top_of_two_classes_is_no_probability_of_the_positive(read):
    tops = [("no", 0.625), ("yes", 0.875), ("no", 0.75)]
    rows = [{"truth": c, "scores": [{"label": c, "score": p}]} for c, p in tops]
    assert read(rows).outputs[0].scores.tolist() == [0.375, 0.875, 0.25]


def test_the_top_score_is_no_confidence_of_another_prediction(read, refusal):
    rows = [row | {"y_pred": "ant"} for row in rows_of("pipeline", 2)]
    assert read(rows).outputs[0].scores is None
    assert "not always the best" in refusal(rows, score="scores")


def test_top_logits_give_only_the_prediction(read):
    rows = [{"truth": c, "logits": {c: 3.5, "moth": -1.0}} for c in TRUTH]
    predictions = read(rows)
    assert (named(predictions, predictions.outputs[0].predicted), predictions.outputs[0].scores) == (
        TRUTH,
        None,
    )


def test_a_row_with_more_names_than_scores_is_refused(refusal):
    rows = rows_of("two lists")
    rows[2]["scores"].pop()
    assert "row 3" in refusal(rows)


def test_a_row_without_scores_is_left_out(read, contain):
    rows = [*rows_of("two lists"), {"y_true": "ant", "labels": None, "scores": None}]
    assert by_class(read(contain(rows))) == BY_CLASS


@pytest.mark.parametrize("container", [lambda table: table, pa.Table.to_pandas, pl.from_arrow])
def test_a_map_of_class_to_probability(read, container):
    table = pa.table({"truth": TRUTH, "probs": pa.array(RANKED, pa.map_(pa.string(), pa.float32()))})
    assert by_class(read(container(table))) == BY_CLASS


def test_two_numbered_classes_beside_sorted_scores(read, contain):
    rows = [(1, [1, 0], [0.75, 0.25]), (1, [0, 1], [0.625, 0.375]), (0, [0, 1], [0.875, 0.125])]
    table = contain([dict(zip(("y_true", "label", "prob"), row, strict=True)) for row in rows])
    assert read(table).outputs[0].scores.tolist() == [0.75, 0.375, 0.125]


@pytest.mark.parametrize(
    "truth", [{"label": [[0, 1], [1, 0]]}, {"y_true": [1, 0], "classes_": [[0, 1], [1, 0]]}]
)
def test_a_one_hot_truth_names_no_scores(read, truth):
    assert read(truth | {"prob": [[0.75, 0.25], [0.875, 0.125]]}).outputs[0].scores.tolist() == [0.25, 0.125]


@pytest.mark.parametrize("classes", [[0, 1, 2], TRUTH])
def test_a_ranking_names_no_scores_that_stay_in_one_order(read, classes):
    rankings = [[classes[TRUTH.index(name)] for name, _ in pairs] for pairs in RANKED]
    table = {"truth": classes, "top_labels": rankings, "probs": list(zip(*BY_CLASS.values(), strict=True))}
    assert read(table, classes=classes).outputs[0].scores.tolist() == list(BY_CLASS.values())


@pytest.mark.parametrize("spell", [list, tuple, np.float64, lambda own: f"[{own[0]}, {own[1]}, {own[2]}]"])
def test_numbers_of_any_name_are_the_classes_of_sorted_scores(read, spell):
    orders = [spell([TRUTH.index(name) for name, _ in pairs]) for pairs in RANKED]
    table = {"truth": [0, 1, 2], "order": orders, "probs": [[p for _, p in pairs] for pairs in RANKED]}
    assert by_class(read(pd.DataFrame(table).to_csv()))["0"] == BY_CLASS["ant"]


def test_names_are_found_after_many_rows_without_scores(read):
    rows = [{"y_true": "ant", "labels": None, "scores": None}] * 250 + rows_of("two lists")
    assert by_class(read(rows, classes=TRUTH)) == BY_CLASS


def test_numbered_labels_meet_the_listed_classes_by_number(read):
    result = [[{"label": f"LABEL_{TRUTH.index(c)}", "score": p} for c, p in pairs] for pairs in RANKED]
    assert by_class(read(truth=TRUTH, score=result, classes=TRUTH)) == BY_CLASS


def test_the_top_tokens_beside_a_prediction_are_no_reason_to_refuse(read):
    tokens = [{"token": "a", "logprob": -0.5}, {"token": "b", "logprob": -2.0}]
    rows = [{"truth": c, "pred": c, "top_logprobs": own} for c, own in (("a", tokens), ("b", tokens * 2))]
    assert read(rows).outputs[0].predicted.tolist() == [0, 1]


def test_the_options_of_a_question_name_no_class(read):
    table = {
        "label": [1, 0],
        "choices": [["Rome", "Oslo"], ["tin", "zinc"]],
        "probs": [[0.25, 0.75], [0.5, 0.5]],
    }
    assert read(table).outputs[0].scores.tolist() == [0.75, 0.5]


def test_fields_are_named_with_dots(read, refusal, contain):
    replies = [
        {"parsed": {"choice": "b"}, "tried": [{"text": "a"}]},
        {"parsed": None, "tried": [{"text": "b"}]},
    ]
    rows = [{"item": {"key": key, "n": 1}, "reply": reply} for key, reply in zip("ba", replies, strict=True)]
    table = contain(rows)
    predictions = read(table, truth="item.key", pred="reply.parsed.choice", classes="a,b", unanswered="skip")
    assert named(predictions, predictions.outputs[0].predicted) == ["b"]
    assert '"reply.parsed.choice"' in refusal(table, truth="item.key", pred="reply.choice")


def test_a_field_that_comes_late_or_lies_in_a_list(read):
    rows = [{"truth": "a", "reply": {"error": "timeout"}}] * 300
    rows += [{"truth": "b", "reply": {"choices": [{"text": "b"}]}}]
    assert read(rows, pred="reply.choices.0.text", classes="a,b", unanswered="skip").rows.used == 1


def test_one_class_of_named_scores_can_be_picked(read, contain):
    table = contain(
        [{"truth": 1, "out": {"good": 0.25, "bad": 0.75}}, {"truth": 0, "out": {"good": 0.5, "bad": 0.5}}]
    )
    assert read(table, score="out.bad").outputs[0].scores.tolist() == [0.75, 0.5]


@pytest.mark.parametrize("places", [0, 2, 18])
def test_decimals_are_plain_numbers(read, write, places):
    whole = pa.array([Decimal(0), Decimal(1)], pa.decimal128(38, places))
    scores = pa.array([Decimal("0.3"), Decimal("0.7")], pa.decimal128(38, 18))
    labels = write("id,truth / 1,1 / 0,0")
    for predictions in (
        read(pa.table({"truth": whole, "score": scores})),
        read(pa.table({"id": whole, "score": scores}), labels=labels, id="id"),
        read(pa.table({"truth": whole, "score": scores}).to_pandas()),
    ):
        assert named(predictions, predictions.truth) == ["0", "1"]
        assert predictions.outputs[0].scores.tolist() == [0.3, 0.7]


def test_views_are_read_in_the_order_of_their_rows(read):
    views = pa.ListViewArray.from_arrays(
        [2, 0, 0], [2, 2, 0], [0.75, 0.25, 0.5, 0.5], mask=pa.array([False, False, True])
    )
    table = pa.table({"truth": pa.array(["1", "0", "1"], pa.string_view()), "probs": views})
    assert read(table).outputs[0].scores.tolist() == [0.5, 0.25]


@pytest.mark.parametrize("tags", [[["a", "b"], ["a"], ["b"]], [[1, 2], [1], [2]]])
def test_several_labels_reach_inference_as_they_are_spelled(contain, tags):
    table = contain([{"y_true": own, "n": 1} for own in tags])
    if hasattr(table, "exists"):
        (shard,) = open_shards(find_files([table]), ["y_true"], None)
    else:
        shard = Held(
            "rows", record_columns("rows", table) if isinstance(table, list) else table_columns(table)
        )
    (column,) = (column for column in shard.columns if column.name == "y_true")
    assert (column.kind, column.width) == ("text", 1)


@pytest.mark.parametrize(
    ("shape", "keep", "misread"), [("two lists", 3, ["scores"]), ("dict", 2, ["scores"]), ("dict", 3, [])]
)
def test_scores_that_cannot_be_read_as_stored_are_told_from_the_first_rows(shape, keep, misread):
    shard = Held("rows", record_columns("rows", rows_of(shape, keep)))
    assert [column.name for column in needing_reshaping(shard, Settings())] == misread


def test_a_zero_shot_result_may_be_given_whole(read):
    result = [{"sequence": "text", **SHAPES["two lists"](pairs)} for pairs in RANKED]
    assert by_class(read(truth=TRUTH, score=result)) == BY_CLASS


class BrainFloats:
    """Like a torch tensor of bfloat16, which NumPy takes only once it is widened."""

    dtype = "torch.bfloat16"

    def __init__(self, values):
        self.values = values

    def __len__(self):
        return len(self.values)

    def __getitem__(self, rows):
        return BrainFloats(self.values[rows])

    def detach(self):
        return self

    cpu = float = detach

    def numpy(self):
        return np.array(self.values, np.float32)


def test_bfloat16_meets_the_threshold_in_its_own_precision(read):
    scores = [179 / 256, 178 / 256]  # the nearest to 0.7, and the next below
    for container, flagged in ((BrainFloats, [True, False]), (np.float32, [False, False])):
        predictions = read(truth=[1, 0], score=container(scores), threshold=0.7, score_type="probability")
        assert (predictions.outputs[0].scores >= predictions.problem.models[0].cut).tolist() == flagged


def test_an_unused_sparse_vector_is_not_filled_in(read, contain):
    vector = {"type": 0, "size": 2**18, "indices": [7], "values": [1.0]}
    table = contain([{"features": vector, "label": at % 2, "score": 0.25} for at in range(200)])
    tracemalloc.start()
    try:
        assert read(table).rows.used == 200
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("nested", [False, True])
def test_unused_word_counts_are_not_spread_over_all_rows(read, nested):
    counts = [{f"word{at}": 1} for at in range(3000)]
    rows = [
        {"label": at % 2, "score": 0.25, **({"words": own} if nested else own)}
        for at, own in enumerate(counts)
    ]
    tracemalloc.start()
    try:
        assert read("\n".join(map(json.dumps, rows))).rows.used == 3000
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()
