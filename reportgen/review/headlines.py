"""Choose the measures that open the report, each with what guessing would score."""

from reportgen.evaluation import Headline
from reportgen.measure.comparison import no_skill
from reportgen.review.evidence import Evidence

HEADLINES = 6
# In order of preference; the first few that the input supports are shown.
BINARY = (
    "roc_auc",
    "average_precision",
    "accuracy",
    "recall",
    "precision",
    "brier",
    "specificity",
    "f1",
    "kappa",
    "ks",
    "partial_auc",
    "top_decile_lift",
)
RARE_EVENT = (
    "roc_auc",
    "average_precision",
    "top_decile_lift",
    "brier_skill",
    "observed_expected_ratio",
    "calibration_slope",
)
MULTICLASS = (
    "accuracy",
    "balanced_accuracy",
    "f1_macro",
    "kappa_quadratic",
    "roc_auc_macro",
    "log_loss",
    "kappa",
    "ece",
    "mcc",
    "precision_macro",
)


def headlines(candidate: Evidence, primary: str | None) -> list[Headline]:
    """The measures that the answers rest on are always among them."""
    metrics, skill = candidate.model.metrics, candidate.skill
    preferred: tuple[str, ...] = (
        RARE_EVENT if skill.even_odds_are_too_high else BINARY if candidate.sample.is_binary else MULTICLASS
    )
    if skill.threshold_is_stated:  # accuracy would judge another trade than the one that was asked for
        preferred = tuple("specificity" if key == "accuracy" else key for key in preferred)
    trade = None if skill.trade is None else skill.trade.comparison.metric
    needed = [key for key in dict.fromkeys([primary, trade]) if key is not None]
    if metrics["coverage"].value != 1:
        needed.append("coverage")
    usual = [key for key in dict.fromkeys(preferred) if key in metrics][:HEADLINES]
    extra = [key for key in needed if key not in usual]
    keys = usual[: HEADLINES + 1 - len(extra)] + extra
    return [Headline(metric=key, baseline=no_skill(key, candidate.model)) for key in keys]
