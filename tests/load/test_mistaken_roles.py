"""Tables in which the customary name belongs to another column than the one that is meant."""

import numpy as np
import pandas as pd
import pytest

from reportgen import InputError

ROWS = 400
random = np.random.default_rng(11)
TRUTH = (random.random(ROWS) < 0.4).astype(int)
SCORE = (1 / (1 + np.exp(0.9 - 1.8 * TRUTH - random.normal(size=ROWS)))).round(5)
DECISION = (SCORE >= 0.5).astype(int)
NOISE = random.random(ROWS)


@pytest.fixture
def refused(read):
    def refused(source, **options):
        with pytest.raises(InputError) as raised:
            read(source, **options)
        return raised.value

    return refused


@pytest.mark.parametrize("name", ["label", "target", "y"])
@pytest.mark.parametrize("coding", [(0, 1), ("No", "Yes"), ("stayed", "left")])
def test_a_decision_is_not_graded_against_itself_however_the_truth_is_coded(read, refusal, name, coding):
    table = pd.DataFrame({"Lapsed": np.array(coding)[TRUTH], name: DECISION, "prob": SCORE})
    assert "repeat the model's decision" in refusal(table)
    found = read(table, truth="Lapsed", score="prob", positive=coding[1])
    assert np.array(found.problem.classes)[found.truth].tolist() == table.Lapsed.astype(str).tolist()


def test_a_perfect_model_beside_an_unrelated_flag_is_read(read):
    table = pd.DataFrame({"weekend": np.where(NOISE < 0.5, "No", "Yes"), "target": DECISION, "prob": SCORE})
    assert read(table).truth.tolist() == DECISION.tolist()


def test_a_feature_called_class_is_not_taken_beside_a_column_that_is_predicted(refusal):
    table = pd.DataFrame({"class": (NOISE < 0.5).astype(int), "survived": TRUTH, "prob": SCORE})
    assert 'candidate for --truth: "class", "survived"' in refusal(table)


def test_a_models_label_is_its_prediction(read):
    words = np.array(["neg", "pos"])
    found = read(
        pd.DataFrame({"model_label": words[DECISION], "human_label": words[TRUTH]}), truth="human_label"
    )
    assert found.outputs[0].predicted.tolist() == DECISION.tolist()


def test_a_sampling_probability_is_no_score(refused):
    error = refused(pd.DataFrame({"target": TRUTH, "sampling_prob": NOISE, "xgb": SCORE}))
    assert error.suggestion == {"score": ("xgb",)}


def test_a_mark_for_right_answers_is_no_score(read):
    found = read(pd.DataFrame({"label": TRUTH, "pred": DECISION, "score": (TRUTH == DECISION).astype(int)}))
    assert found.outputs[0].scores is None
    assert found.outputs[0].predicted.tolist() == DECISION.tolist()


def test_an_anomaly_score_that_flags_its_low_end_is_suggested_as_reversed(refused):
    error = refused(pd.DataFrame({"y_true": TRUTH, "y_pred": DECISION, "score": 0.5 - SCORE}))
    assert error.suggestion == {"score_type": "reversed"}


@pytest.mark.parametrize("name", ["n", "Freq", "count"])
def test_a_confusion_table_needs_its_counts(read, refused, name):
    text = f"actual,predicted,{name} / 0,0,80 / 0,1,5 / 1,0,3 / 1,1,12"
    assert refused(text).suggestion == {"count": name}
    assert len(read(f"{text} / 1,1,12").truth) == 5


def test_scores_in_order_of_rank_are_not_matched_to_classes(refused):
    scores = random.dirichlet([1, 1, 1], ROWS)
    order = np.argsort(-scores)
    table = pd.DataFrame(np.take_along_axis(scores, order, 1)).add_prefix("prob_")
    table = table.join(pd.DataFrame(order).add_prefix("index_")).assign(target=order[:, 0][::-1])
    assert refused(table).suggestion == {
        "pred": ("index_0",),
        "score": ("prob_0",),
        "score_type": "confidence",
    }


def test_tags_between_spaces_are_several_labels_and_a_name_of_two_words_is_one(read, refusal):
    tags = "y_true,y_pred / rain,rain / fog,fog / wind,wind / rain fog,rain / fog wind,fog"
    assert "several labels" in refusal(tags)
    assert (
        len(read(tags.replace("rain fog", "light rain").replace("fog wind", "dense fog")).problem.classes)
        == 5
    )


@pytest.mark.parametrize(
    ("name", "ids"),
    [("image", [f"{at}.png" for at in range(ROWS)]), ("ticket", np.arange(ROWS) + 5000)],
)
def test_labels_in_another_order_are_not_paired_by_position(read, refused, write, name, ids):
    def saved(frame):
        return write(frame.to_csv(index=False), "labels.csv")

    scores, labels = pd.DataFrame({name: ids, "prob": SCORE}), pd.DataFrame({name: ids, "label": TRUTH})
    shuffled = labels.sample(frac=1, random_state=1)
    assert refused(scores, labels=saved(shuffled)).suggestion == {"id": name}
    assert "another order" in str(refused(scores, labels=saved(shuffled.rename(columns={name: "other"}))))
    assert read(scores, labels=saved(labels)).truth.tolist() == TRUTH.tolist()
    assert "takes the path of a file" in str(refused(scores, labels=labels))


def test_a_row_that_equals_a_numbered_header_is_kept(read):
    assert read("0,1 / 0,1 / 1,0 / 1,1", truth="0", pred="1").truth.tolist() == [0, 1, 1]
