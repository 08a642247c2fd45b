"""Which rows are taken to belong together."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from reportgen.load import content_hash, load

ROWS = 120
AT = np.arange(ROWS)
BASE = {"truth": AT % 2, "prob": AT / 128}
THIRDS = AT // 3
WORDS = [a + b for a in ("al", "bo", "cy", "di", "ed") for b in "stuvwxyz"]


@pytest.fixture
def clusters(read):
    """The column that was taken, and the number of clusters."""

    def clusters(columns, **options):
        predictions = read(BASE | columns, **options)
        if predictions.clusters is None:
            assert predictions.rows.clusters is None
            return None
        assert np.unique(predictions.clusters).tolist() == list(range(predictions.rows.clusters))
        again = load(BASE | columns, predictions.problem.settings).predictions
        assert (again.rows, again.problem.reading[-1]) == (predictions.rows, predictions.problem.reading[-1])
        return predictions.problem.settings.cluster, predictions.rows.clusters

    return clusters


@pytest.mark.parametrize(
    "name",
    ["patient_id", "PatientID", "subject id", "user.id", "person", "rowIndex", ".row", "row_ids", "ID"],
)
def test_a_customary_column_that_repeats(clusters, name):
    assert clusters({name: THIRDS}) == (name, 40)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("subject", [f"S{at:02}" for at in THIRDS]),
        ("user", np.repeat(WORDS, 3)),
        ("customer", [f"Jo {WORDS[at]}" for at in THIRDS]),
        ("patient_id", THIRDS.astype("float32")),
        ("patient_id", THIRDS.astype("uint64") + 2**63),
        ("patient_id", pd.Categorical(np.repeat(WORDS, 3))),
        ("patient_id", pa.array([bytes([255, at]) for at in THIRDS], pa.binary(2))),
    ],
)
def test_what_ids_may_look_like(clusters, name, values):
    assert clusters({name: values}) == (name, 40)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("subject", ["Art", "Maths", "Latin"] * 40),
        ("subject", np.repeat(WORDS, 3)),
        ("subject", [f"Re: your order {at}" for at in THIRDS]),
        ("user", [f"How do I say {WORDS[at]} in French?" for at in THIRDS]),
        ("customer", ["new", "returning", "lapsed"] * 40),
        ("patient", AT % 2),
    ],
)
def test_what_only_has_the_name_is_passed_over_and_said(read, clusters, name, values):
    assert clusters({name: values}) is None
    assert "does not look like an id" in read(BASE | {name: values}).problem.reading[-1]
    assert clusters({name: values}, cluster=name) == (name, len(set(values)))


@pytest.mark.parametrize(
    "columns",
    [
        {"id": AT},
        {"id": AT[::-1].astype(str), "patient_id": AT * 7},
        {"id": [f"Fold{at % 5}" for at in AT]},
        {"id": [f"Repeat{at % 2}" for at in AT], ".row": AT},
        {"patient_id": [7] * ROWS},
        {"patient_id": [None] * ROWS},
        {"person": THIRDS / 41},
        {"user": [["a", "b"]] * ROWS},
        {"user": [{"name": "x"}] * ROWS},
        {"user": np.zeros((ROWS, 2, 2))},
        {"user_id": [1, 1, 2]},
        {"user_id": 3},
        {"patient": pd.to_datetime(THIRDS, unit="D")},
    ],
)
def test_other_columns_change_nothing(read, columns):
    plain, found = read(BASE), read(BASE | columns)
    assert (found.problem, found.rows, content_hash(found)) == (
        plain.problem,
        plain.rows,
        content_hash(plain),
    )


def test_a_found_column_that_cannot_be_read_is_no_reason_to_refuse(read):
    assert read("user,user,truth,prob / 1,1,0,0.375 / 1,2,1,0.375").rows.clusters is None
    late = b"user,truth,prob\n" + b"al,0,0.375\n" * 10_000 + b"Ren\xe9,1,0.375\n"
    assert read(late).rows.used == 10_001


def test_the_truth_and_a_score_are_no_clusters(read, refusal):
    table = {"subject": AT % 4, "pred": AT % 4}
    assert read(table, truth="subject").clusters is None
    assert "both the truth" in refusal(table, truth="subject", cluster="subject")
    assert read("truth,person,car / person,1,0 / car,0,1 / car,0,1").clusters is None


def test_a_sliced_column_needs_to_hold_codes(clusters):
    assert clusters({"patient_id": AT // 20}, by="patient_id") == ("patient_id", 6)
    assert clusters({"customer": np.repeat(WORDS, 3)}, by="customer") is None


def test_the_coarsest_is_taken(read, clusters):
    columns = {"rowIndex": THIRDS, "user_id": AT // 6, "customer_id": AT // 12}
    assert clusters(columns) == clusters(columns, id="rowIndex") == ("customer_id", 10)
    assert clusters(columns, cluster="user_id") == ("user_id", 20)
    assert read(BASE | columns).rows.repeated_ids == 80


def test_a_row_without_a_value_is_its_own_cluster_and_rows_left_out_are_none(read):
    rows = " / {0},0,0.375 / NA,1,0.375 / {1},1, / {2},0,0.375 / NA,0,0.375 / {0},1,0.375 / ,1,0.375"
    found = [read("patient_id,truth,prob" + rows.format(*ids)) for ids in ("951", "abc", ["07", "8", "7"])]
    for predictions in found:
        assert predictions.clusters.tolist() == [0, 2, 1, 3, 0, 4]
        assert content_hash(predictions) == content_hash(found[0])
    assert found[0].problem.reading[-1] == (
        'Rows that share "patient_id" are not taken as independent: the intervals allow for 5 clusters, '
        "3 of them a row without a value. --cluster none turns this off."
    )


def test_long_texts_that_differ_only_in_the_middle(clusters):
    assert clusters({"id": [f"warehouse-{at}-northern-gate" for at in AT]}) is None
    assert clusters({"id": [f"warehouse-{at}-northern-gate" for at in THIRDS]}) == ("id", 40)


def test_every_row_left_out_is_still_the_refusal(refusal):
    for ids in ("ab", "12"):
        assert "every row" in refusal("id,truth,prob / {},1, / {},,0.25".format(*ids))


def test_long_ids_further_down_keep_their_digits(read):
    ids = [*range(300), 2**60, 2**60 + 1]
    assert read("id,truth,prob" + "".join(f" / {at},{at % 2},0.375" for at in ids)).clusters is None


def test_the_rows_of_a_counted_line_share_its_patient_but_not_its_id(clusters):
    assert clusters({"patient_id": AT, "n": 1 + AT % 3}, count="n") == ("patient_id", ROWS)
    assert clusters({"id": AT, "n": 1 + AT % 3}, count="n") is None
    assert clusters({"patient_id": AT, "n": AT * 0 + 1}, count="n") is None


def test_ids_that_restart_in_each_shard_are_not_the_same_rows(read, write):
    first = write("id,truth,prob / 0,1,0.75 / 1,0,0.25", "a.csv")
    other = read([first, write("id,truth,prob / 0,0,0.375 / 1,0,0.375", "b.csv")])
    assert (other.clusters, other.rows.repeated_ids) == (None, None)
    assert "start again" in other.problem.reading[-1]
    same = read([first, write("id,truth,prob / 1,0,0.375 / 0,1,0.375", "b.csv")])
    assert same.clusters.tolist() == [0, 1, 1, 0]


def test_a_shard_may_lack_the_column(read, write):
    shards = [
        write("truth,prob / 1,0.375 / 0,0.375", "a.csv"),
        write("user_id,truth,prob / 4,1,1 / 4,0,0 / 5,0,0"),
    ]
    assert read(shards).clusters.tolist() == [2, 3, 0, 0, 1]


def test_the_labels_file_may_hold_it(read, write):
    labels = write("id,truth,patient_id / 1,0,b / 2,1,a / 3,1,b / 4,0,c", "t.csv")
    text = "id,prob / 3,0.375 / 9,0.375 / 2,0.375 / 1,0.375"
    assert read(text, labels=labels, id="id").clusters.tolist() == [0, 1, 0]


def test_none_turns_it_off(read, clusters):
    columns = {"patient_id": THIRDS, "id": THIRDS, "none": AT // 2}
    off = read(BASE | columns, cluster="none")
    assert (off.rows, off.problem.reading) == (read(BASE).rows, read(BASE).problem.reading)
    assert content_hash(off) == content_hash(read(BASE)) != content_hash(read(BASE | columns))
    assert read(BASE | columns, cluster="none", id="id").rows.repeated_ids == 80
    assert clusters(columns, cluster="None") == ("None", 60)


def test_a_named_column(read, refusal, clusters):
    assert read(truth=AT % 2, score=AT / 128, cluster=THIRDS).rows.clusters == 40
    assert clusters({"day": pd.to_datetime(THIRDS, unit="D")}, cluster="day") == ("day", 40)
    assert clusters({"visit": AT, "patient_id": THIRDS}, cluster="visit") is None
    assert "--cluster" in refusal(BASE, cluster="ward")
