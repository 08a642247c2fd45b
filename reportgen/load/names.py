"""The customary names of columns, and what each says about its column."""

import re
from collections.abc import Iterable
from itertools import takewhile

from reportgen.settings import Settings, split_list

TRUTH = (
    *("y_true", "truth", "actual", "obs", "target", "label"),
    *("labels", "y_test", "true_label", "true_class", "ground_truth", "gold"),
)
CONFIDENCE = ("confidence", "prediction_score")
SCORE = (
    *("y_score", "score", "prob", "proba", "probability", "logits"),
    *("y_prob", "y_proba", "y_pred_proba", "scores", "probs", "probabilities", "logit"),
    *CONFIDENCE,
)
PREDICTION = (
    *("y_pred", "pred", "predict", "prediction", "predicted", "prediction_label", ".pred_class"),
    *("preds", "predictions", "pred_label", "pred_class", "predicted_label", "predicted_class"),
)
ROW_ID = ("rowindex", ".row", "row_ids", "row_id", "id")
"""The first of these that a table has is its id."""
COST_COLUMNS = ("predicted", "truth", "cost")
PERIODS = ("day", "week", "month", "quarter", "year")

_SAMPLE = re.compile(
    r"(?i)(train(ing|val)?|trn|test(ing)?|val(id(ation|ate)?)?|dev(elopment)?|eval(uation)?|hold[ _-]?out"
    r"|oo[ts]|(in|out[ _-]of)[ _-](sample|time)|calib(ration)?|tun(e|ing))([ _-]?(set|data|sample|[0-9]+))?"
)
_PERSON = re.compile(r"(id[_.]?)?(patient|subject|participant|customer|user|person)([_.]?id)?")
_STEMS = {*SCORE, ".pred", "pred", "y_pred", "p", "logprob", "log_prob"} - {"confidence"}
_STEM = "|".join(re.escape(stem).replace("_", "[_ ]") for stem in sorted(_STEMS, key=lambda s: (-len(s), s)))
_FAMILY = re.compile(rf"((?:{_STEM})(?:_class)?[_. ])(.+)", re.IGNORECASE | re.DOTALL)
_OTHER_FORMS = (
    re.compile(rf"(?:{_STEM})[_. ](.+)", re.IGNORECASE | re.DOTALL),
    re.compile(rf"(?:{_STEM})[(\[](.+)[)\]]", re.IGNORECASE | re.DOTALL),
    re.compile(r"probability:class=(.+)", re.IGNORECASE | re.DOTALL),  # CatBoost's
    re.compile(r"(?:p|proba?)(-?[0-9]+)", re.IGNORECASE),
    re.compile(r"(.+)[_. ](?:proba?|probability)", re.IGNORECASE | re.DOTALL),
)


def fold(name: str) -> str:
    """Equal for names that differ only in letter case, padding or the mark between words."""
    return re.sub(r"[\s-]+(?=[^\W\d])", "_", name.strip().casefold())


def family(name: str) -> tuple[str, str] | None:
    """The customary prefix of a name such as proba_cat, and the rest."""
    match = _FAMILY.fullmatch(name)
    return (match[1], match[2]) if match and fold(name) not in SCORE + PREDICTION else None


def classes_named(name: str) -> list[str]:
    """Each class that a column of this name could be the score of, the plainest reading first."""
    readings = [name]
    if parts := family(name):
        readings.append(parts[1])
    if fold(name) not in SCORE + PREDICTION:
        readings += [match[1] for form in _OTHER_FORMS if (match := form.fullmatch(name))]
        if name[:1] in ("p", "P") and len(name) > 1:
            readings.append(name[1:])
    return readings


def around(name: str, own: str) -> tuple[str, str]:
    """What stands before and after the class `own`, one of `classes_named`, in the name."""
    for form in _OTHER_FORMS:
        if (match := form.fullmatch(name)) and match[1] == own:
            return name[: match.start(1)], name[match.end(1) :]
    return name.removesuffix(own), ""


def are_logits(columns: Iterable[str], *, several: bool) -> bool:
    # The softmax of log probabilities gives them back, but the sigmoid of a lone one does not.
    stem = r"logits?|log_?odds|rawformulaval" + (r"|log_?prob(s|a)?" if several else "")
    return all(
        re.fullmatch(rf"(.*[_.])?({stem})([_.:(\[](?!prob).*|[0-9]+)?", fold(name)) for name in columns
    )


def common_start(names: Iterable[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in same)


def is_sample(text: str) -> bool:
    """Whether a cell has a customary name for a sample."""
    return bool(_SAMPLE.fullmatch(text))


def looks_like_id(name: str) -> bool:
    return bool(re.search(r"(^|[_.])(id|index|key|[gu]?uid)$", fold(name)) or re.search(r"[a-z]I[dD]$", name))


def person(name: str) -> str | None:
    """The customary word for a cluster in a name such as PatientID."""
    match = _PERSON.fullmatch(fold(name))
    return match[2] if match else None


def with_period(spec: str) -> tuple[str, str | None]:
    """The column and the period of a --by such as opened:month."""
    column, _, period = spec.rpartition(":")
    return (column, fold(period)) if column and fold(period) in PERIODS else (spec, None)


def expected(settings: Settings) -> frozenset[str]:
    """The folded names by which a header can be told from a title."""
    named = [settings.truth, settings.weight, settings.count, settings.id, *settings.pred, *settings.by]
    named += [with_period(spec)[0] for spec in settings.by]
    specs = [spec for text in (*settings.score, *settings.pred) for spec in (text, text.partition("=")[2])]
    named += [item for spec in specs for item in (spec, *split_list(spec))]
    return frozenset(fold(name) for name in (*TRUTH, *SCORE, *PREDICTION, *named) if name)
