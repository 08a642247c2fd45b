"""The rule that sets models against each other."""

from collections.abc import Sequence

from reportgen.evaluation import Comparison, Finding, Status
from reportgen.formatting import counted, named, series
from reportgen.review import sentences
from reportgen.review.comparisons import Rivalry


def _deciding(rivalry: Rivalry, *, with_guards: bool) -> list[Comparison]:
    keys = [*filter(None, [rivalry.primary]), *(rivalry.guards if with_guards else ())]
    return [judged.comparison for judged in map(rivalry.on, keys) if judged]


def models_differ(rivalries: Sequence[Rivalry], candidate: str) -> Finding:
    """On the measures that decide a replacement. Of many challengers, some guard would differ by chance."""

    def finding(status: Status, text: str, models: Sequence[str] = ()) -> Finding:
        return Finding(
            rule="models_differ",
            title="Differences between models",
            status=status,
            text=text,
            models=list(models),
        )

    deciding = {
        each.challenger.name: _deciding(each, with_guards=each.challenger.name == candidate)
        for each in rivalries
    }
    if all(each.outcome == "not tested" for own in deciding.values() for each in own):
        return finding("not_applicable", "It needs two or more models with a measure that can be tested.")
    baseline = named(rivalries[0].baseline.name, 30)
    differing = [
        name for name, own in deciding.items() if any(each.outcome in ("better", "worse") for each in own)
    ]
    if not differing:
        return finding(
            "passed",
            f"Against {baseline}, no measure that decides a replacement differs clearly and materially.",
        )
    first = candidate if candidate in differing else differing[0]
    clauses = [
        f"{outcome} on {series(changes)}"
        for outcome in ("better", "worse")
        if (changes := [sentences.change(each) for each in deciding[first] if each.outcome == outcome])
    ]
    more = (
        f" {counted(len(differing) - 1, 'more model differs', 'more models differ')} too."
        if differing[1:]
        else ""
    )
    return finding(
        "raised", f"Against {baseline}, {named(first, 30)} is {' but '.join(clauses)}.{more}", differing
    )
