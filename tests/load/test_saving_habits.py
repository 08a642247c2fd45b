"""However a delimited file was saved, it gives the same rows, or a refusal with the line."""

import pytest

SAME_TABLE = {
    "plain": "y_true,y_score / 1,0.831 / 0,0.25 / 1,0.5",
    "decimal commas": "y_true;y_score / 1;0,831 / 0;0,25 / 1;0,5",
    "quoted decimal commas": 'y_true,y_score / 1,"0,831" / 0,"0,25" / 1,"0,5"',
    "tabs": "note\ty_true\ty_score / a, b, c, d\t1\t0.831 / e, f, g, h\t0\t0.25 / i, j, k, l\t1\t0.5",
    "bars": "y_true|y_score / 1|0.831 / 0|0.25 / 1|0.5",
    "spaces": "# y_true y_score / 1.000e+00 8.31e-01 / 0.000e+00 2.5e-01 / 1.000e+00 5e-01",
    "percentages": "y_true,y_score / 1,83.1% / 0,25 % / 1,50%",
    "BOM and CRLF": "\ufeffY_True,Y Score\r\n1,0.831\r\n\r\n0,0.25\r\n1,0.5\r\n",
    "CR": "y_true,y_score\r1,0.831\r0,0.25\r1,0.5\r",
    "titles": ' / The "final run / Target, churn /  / y_true,y_score / 1,0.831 / 0,0.25 / 1,0.5',
    "padded titles": "Scores,, / ,, / id,y_true,y_score / 7,1,0.831 / ,, / 8,0,0.25 / 9,1,0.5 / ,,",
    "padding": ' y_true , y_score /  1 , 0.831 / 0, "0.25" /     / 1, 0.5',
    "trailing separators": "y_true,y_score / 1,0.831, / 0,0.25, / 1,0.5,",
    "trailing separator in the header": "y_true,y_score, / 1,0.831 / 0,0.25 / 1,0.5",
    "index": ",y_true,y_score / 0,1,0.831 / 1,0,0.25 / 2,1,0.5",
    "row names without a header": '"y_true","y_score" / "1",1,0.831 / "2",0,0.25 / "3",1,0.5',
    "concatenated": "y_true,y_score / 1,0.831 / \ufeffy_true,y_score / 0,0.25 / y_true,y_score / 1,0.5",
    "line break in a cell": 'note,y_true,y_score / "a\nb",1,0.831 / 5" nail,0,0.25 / c,1,0.5',
}


@pytest.mark.parametrize("habit", SAME_TABLE)
def test_a_habit_changes_nothing(read, habit):
    predictions = read(SAME_TABLE[habit])
    assert predictions.truth.tolist() == [1, 0, 1]
    assert predictions.outputs[0].scores.tolist() == [0.831, 0.25, 0.5]
    assert predictions.rows.read == 3


def test_a_repeated_header_is_no_class(read):
    predictions = read("truth,pred / elk,elk / truth,pred / fox,elk")
    assert predictions.problem.classes == ("elk", "fox")


def test_classes_that_are_customary_names_are_no_header(read):
    predictions = read("label,p_gold,p_target,best / gold,0.7,0.3,target / target,0.1,0.9,gold")
    assert predictions.rows.used == 2


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ('y_true,y_score,w / 1,0.8,"1,250" / 0,0.3,"2,000,000"', [1250, 2e6]),
        ("y_true;y_score;w / 1;0,8;1.250 / 0;0,3;7", [1250, 7]),
        ("y_true;y_score;w / 1;0,8;1,250 / 0;0,3;1.000,5", [1.25, 1000.5]),
        ("y_true;y_score;w / 1;0.8;1.250 / 0;0.3;1 000", [1.25, 1000]),
    ],
)
def test_thousands_follow_the_files_decimal_mark(read, text, weights):
    assert read(text, weight="w").weight.tolist() == weights


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["empty"]),
        ("y_true,y_score\n", ["no rows"]),
        ("1,0.75 / 0,0.25", ["no header"]),
        ("Title /  / y_true,y_score / 1,0.8 /  / 0,oops", ["line 6", '"y_score"', '"oops"']),
        ('note,y_true,y_score / "a\nb",1,0.8 / c,0,1.7', ["line 4", "1.7", "--score-type"]),
        ("id,y_true,y_score / 1,1,0.8 / 2,0,0.3 / 3,1", ["line 4", "cut off"]),
        ("y_true,y_score / 1,0.8 / 1,0.7 / 0,0,3 / 0,0.1", ["line 4", "quotes"]),
        ('y_true,y_score,note / 1,0.8,a / 0,0.3,"open / 1,0.6,b / 0,0.1,c', ["line 3", "quote"]),
        ("truth,pred / a,b / pred,truth / b,b", ["line 3", "another order"]),
        ("1,0.9 / y_true,y_score / 0,0.3 / 1,0.8", ["line 1", "above the header"]),
        ("id,truth,pred / a,1,1 / b,0,1 / c,1,1 / Total,2,3", ["totals"]),
        ("y_true,y_score,y_score / 1,0.8,0.1 / 0,0.3,0.2", ["y_score"]),
        ("truth,pred / été,été / hiver,été".encode("cp1252"), ["--encoding"]),
        (b"truth,pred\n" + b"a,b\n" * 30_000 + b"\xe9,a\n", ["--encoding"]),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_broken_file_is_refused(refusal, text, words):
    message = refusal(text)
    assert all(word in message for word in ["preds.csv", *words]), message


def test_a_comma_that_could_mean_either_is_refused(refusal):
    assert "line 2" in refusal("truth\tpred\tn / 1\t1\t1,250 / 0\t1\t7", count="n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_declared_encoding(read, encoding):
    predictions = read("truth,pred\nété,été\nhiver,été".encode(encoding), encoding=encoding)
    assert predictions.problem.classes == ("hiver", "été")


def test_a_late_oddity_in_a_large_file_is_found(read, refusal):
    start = "y_true,y_score\n" + "1,0.75\n0,0.25\n" * 100_000
    assert read(start + "1,50%\n").outputs[0].scores[-1] == 0.5
    assert "line 200002" in refusal(start + "1,x\n")
