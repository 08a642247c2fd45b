"""Evaluate predictions or open a stored report from Python, as a `Report` to read, show and save.

The numerical and drawing libraries are imported on first use, so that `import reportgen` stays quick.
"""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import msgspec

from reportgen import evaluation as records
from reportgen.archive import stored
from reportgen.archive.swapping import between_swaps
from reportgen.archive.verifying import Verification, check_data, check_files
from reportgen.archive.writing import default_folder, write_report
from reportgen.checksums import JSON, PDF, sealed
from reportgen.errors import InputError, ReportgenError, listing, near_miss, quoted
from reportgen.evaluation import Evaluation
from reportgen.model_options import ScoreType
from reportgen.naming import as_shown
from reportgen.settings import Engine, Unanswered, split_list

FilePath = str | os.PathLike[str]
FORMATS = ("html", "pdf", "md", "json")
DEFAULT_FORMAT = "html,pdf"


def page_formats(format: str | Iterable[str]) -> tuple[str, ...]:
    """The formats that need rendering: report.json is always written."""
    texts = [format] if isinstance(format, str) else format
    wanted = [name.lower() for text in texts for name in split_list(str(text))]
    for name in wanted or [""]:
        if name not in FORMATS:
            hint = near_miss(name, FORMATS)
            raise InputError(f"--format takes any of {listing(FORMATS)}, not {quoted(name)}.{hint}")
    return tuple(name for name in FORMATS if name in wanted and name != "json")


def template_folder(template: FilePath | None) -> Path | None:
    if template is not None and not Path(template).is_dir():
        raise InputError(f"--template needs a folder of templates, and {template} is not one.")
    return None if template is None else Path(template)


class Report:
    """An evaluation. Its attributes are the keys of report.json, as frozen, typed records."""

    format: int
    task: Literal["binary", "multiclass"]
    classes: list[str]
    positive: str | None
    rows: records.Rows
    class_counts: dict[str, records.Amount]
    reading: list[str]
    models: list[records.Model]
    comparisons: list[records.Comparison]
    costs: records.Costs | None
    requirements: list[records.Requirement]
    headlines: list[records.Headline]
    answers: list[records.Answer]
    findings: list[records.Finding]
    provenance: records.Provenance
    candidate: str
    primary: str | None
    samples: list[records.Sample]
    names: dict[str, str]
    sliced_by: list[records.SlicedBy]

    def __init__(self, evaluation: Evaluation, *, stored_json: bytes | None = None) -> None:
        vars(self).update(msgspec.structs.asdict(evaluation))
        self.evaluation = evaluation
        self._stored_json = stored_json

    @property
    def metrics(self) -> records.Metrics:
        """The first model's measures."""
        return self.evaluation.metrics

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return self.evaluation.passed

    def to_json(self) -> bytes:
        """The content of report.json. A stored report keeps its bytes, and so its checksum."""
        return self._stored_json or stored.encode(self.evaluation)

    def save(
        self,
        dir: FilePath | None = None,
        *,
        format: str | Iterable[str] = DEFAULT_FORMAT,
        template: FilePath | None = None,
        force: bool = False,
    ) -> Path:
        """Write report.json, the pages and their checksums, and return the folder.

        The default folder is reports/NAME-FINGERPRINT. `force` replaces a report of other data or settings.
        """
        folder = default_folder(self.provenance) if dir is None else Path(dir).expanduser()
        content = self.to_json()
        pages = self._pages(content, page_formats(format), template_folder(template))
        write_report(folder, {**pages, JSON: content}, force=force)
        return folder

    def _pages(self, content: bytes, formats: tuple[str, ...], template: Path | None) -> dict[str, bytes]:
        if not formats:
            return {}
        from reportgen.render.outputs import render_files

        with self._blaming_the_file():
            pages = render_files(as_shown(self.evaluation), content, formats, template)
        return {name: sealed(page) if name == PDF else page for name, page in pages.items()}

    @contextmanager
    def _blaming_the_file(self) -> Iterator[None]:
        """No list of checks foresees every hand edit. On fresh numbers, the same error is our own bug."""
        try:
            yield
        except (ReportgenError, OSError, ImportError, MemoryError):
            raise
        except Exception as error:
            if self._stored_json is None:
                raise
            raise stored.DamagedReportError(JSON, f"its values cannot be shown ({error!r})") from error

    def __str__(self) -> str:
        from reportgen.render.terminal import summary

        with self._blaming_the_file():
            return summary(as_shown(self.evaluation))

    def __repr__(self) -> str:
        names = listing(model.name for model in self.models)
        return f"<Report {self.provenance.fingerprint}: {self.task}, {self.rows.used:,} rows, {names}>"

    def _repr_html_(self) -> str:
        from reportgen.render.notebook import notebook_html

        with self._blaming_the_file():
            return notebook_html(as_shown(self.evaluation))


def evaluate(
    data: Any = None,
    *,
    truth: Any = None,
    score: Any = None,
    pred: Any = None,
    positive: object = None,
    classes: Iterable[object] | None = None,
    ordered: bool = False,
    score_type: str | Sequence[str] | Mapping[str, ScoreType] | None = None,
    threshold: float | str | Sequence[str] | Mapping[str, float | str] | None = None,
    weight: Any = None,
    count: Any = None,
    by: Any = None,
    id: Any = None,
    cluster: Any = None,
    unanswered: Unanswered | None = None,
    labels: FilePath | Sequence[FilePath] | None = None,
    cost: str | Mapping[str, float] | None = None,
    costs: FilePath | None = None,
    prevalence: float | None = None,
    equivocal: float | None = None,
    primary: str | None = None,
    require: str | Sequence[str] | None = None,
    title: str | None = None,
    meta: Mapping[str, object] | Sequence[str] | None = None,
    encoding: str | None = None,
    engine: Engine | None = None,
    model: str | None = None,
    where: str | Sequence[str] | None = None,
    pool: bool = False,
    split: str | None = None,
    sample: str | Sequence[str] | Mapping[str, Any] | None = None,
    judge: str | None = None,
    tune_on: str | None = None,
    earlier: FilePath | Sequence[FilePath] | None = None,
    names: str | Sequence[str] | Mapping[Any, str] | None = None,
) -> Report:
    """Evaluate a classifier's outputs. Each keyword is the `reportgen build` flag of the same name.

    `data` is a path, a glob, a list of paths, a data frame, a DuckDB relation or a Spark DataFrame.
    `truth`, `score`, `pred`, `weight`, `count`, `by`, `id` and `cluster` name its columns, or are arrays:

        evaluate(frame, truth="y", score=["champion", "challenger"], by="region")
        evaluate(truth=y_test, score=model.predict_proba(X_test), classes=model.classes_)

    Raises `InputError`, which names the cause and the fix, if the data cannot be evaluated as given.
    """
    options = {name: value for name, value in locals().items() if name != "data"}
    from reportgen import pipeline

    return Report(pipeline.run(data, options))


def compare(runs: Any, **options: Any) -> Report:
    """Compare models that have a table each, the baseline first. Keywords are those of `evaluate`.

    compare({"prod": frame_or_path, "new": frame_or_path}, id="id")
    compare(["prod=live.csv", "runs/*/predictions.csv"])
    compare(frame, model="learner")
    """
    from reportgen import pipeline

    return Report(pipeline.run(runs, options, compare=True))


def read_report(path: FilePath) -> Report:
    """Open a stored report: its folder, its report.json or its PDF."""
    place = Path(path).expanduser()
    file = between_swaps(place, lambda: stored.find_report(place))
    content = between_swaps(place, lambda: stored.stored_json(file))
    return Report(stored.decode(content, file), stored_json=content)


def verify(path: FilePath, *, data: FilePath | Iterable[FilePath] = ()) -> Verification:
    """Check that a report's folder or lone PDF is unchanged and, given `data`, that its numbers recompute."""
    files = [os.fspath(file) for file in ([data] if isinstance(data, str | os.PathLike) else data)]
    place = Path(path).expanduser()
    result, evaluation = between_swaps(place, lambda: (fresh := Verification(), check_files(place, fresh)))
    if files and evaluation is not None:
        from reportgen import pipeline

        check_data(evaluation, files, pipeline.recompute, result)
    return result
