"""Compare ids in an engine, and sum up how rows share them. Integers are never made text to be grouped."""

import narwhals as nw
import numpy as np

from reportgen.load.engines.backends import Backend
from reportgen.load.engines.expressions import Frame, one_if, real, summed
from reportgen.load.engines.fields import Field
from reportgen.load.labels import MISSING_ID, WHOLE_ID
from reportgen.load.profile import Repeats

ID = nw.col("id")


def id_text(field: Field) -> nw.Expr:
    """So that 7, 7.0 and "7" are one id. An empty id is null."""
    cell = field.cell
    if field.dtype.is_integer():
        return cell.cast(nw.String())
    if field.dtype.is_float():
        cell = field.as_double(cell)
        return (
            nw.when((cell == cell.floor()) & (cell.abs() < 2**63))
            .then(cell.cast(nw.Int64()).cast(nw.String()))
            .otherwise(cell.cast(nw.String()))
        )
    text = cell.cast(nw.String()).str.strip_chars()
    return (
        nw.when(text.str.contains(r"^-?\d+\.0$"))
        .then(text.str.replace_all(r"\.0$", ""))
        .otherwise(nw.when(text.str.len_chars() > 0).then(text))
    )


def _value(field: Field) -> nw.Expr:
    return field.cell if field.dtype.is_integer() else id_text(field)


def _is_given(value: nw.Expr, field: Field) -> nw.Expr:
    if field.dtype.is_integer():
        return ~value.is_null()
    return ~value.is_null() & ~value.str.contains(MISSING_ID)


def repeats(frame: Frame, field: Field, count: nw.Expr | None) -> Repeats:
    lines = nw.col("lines").cast(nw.Float64())
    if count is None:
        groups = frame.select(id=_value(field)).group_by("id").agg(lines=nw.len()).with_columns(size=lines)
    else:
        counted = frame.select(id=_value(field), size=count)
        groups = counted.group_by("id").agg(lines=nw.len(), size=nw.col("size").sum())
    given, size = nw.col("given"), nw.col("size")
    integer = field.dtype.is_integer()
    terms = {
        "lines": given * lines,
        "distinct": given,
        "missing": (real(1) - given) * lines,
        "texts": one_if(~ID.is_null()) * (lines - real(1)),
        "pairs": given * size * size,
        "whole": given if integer else one_if(ID.str.contains(WHOLE_ID)),
        "first": one_if(ID.is_in([0, 1] if integer else ["0", "1"])),
    }
    each = groups.with_columns(given=one_if(_is_given(ID, field))).select(**terms, largest=given * size)
    sums = summed(each, [], largest=nw.col("largest").max(), **{name: nw.col(name).sum() for name in terms})
    # Without any row, each sum is null.
    found = {name: float(np.nan_to_num(value)) for name, (value,) in sums.items()}
    whole = found["whole"] == found["distinct"]
    return Repeats(
        lines=int(found["lines"]),
        distinct=int(found["distinct"]),
        missing=int(found["missing"]),
        repeated_texts=int(found["texts"]),
        largest=found["largest"],
        pairs=found["pairs"],
        whole_numbers=whole,
        has_first=whole and found["first"] > 0,
    )


def share_matching(frame: Frame, field: Field, pattern: str) -> float:
    distinct = frame.select(id=_value(field)).filter(_is_given(ID, field)).group_by("id").agg(lines=nw.len())
    matches = distinct.select(share=one_if(ID.cast(nw.String()).str.contains(pattern)))
    return float(summed(matches, [], share=nw.col("share").mean())["share"][0])


def varies_within(frame: Frame, field: Field, label: nw.Expr) -> bool:
    rows = frame.select(id=_value(field), label=label).filter(_is_given(ID, field))
    ends = rows.group_by("id").agg(low=nw.col("label").min(), high=nw.col("label").max())
    return bool(summed(ends.filter(nw.col("low") < nw.col("high")), [], ids=nw.len())["ids"][0])


def with_cluster(frame: Frame, field: Field, backend: Backend, *, some_missing: bool) -> Frame:
    """Adds `cluster`, in which a row without an id has a value of its own."""
    if not some_missing:
        return frame.with_columns(cluster=_value(field))
    numbered: Frame = nw.from_native(
        backend.select(frame.to_native(), ["*", f"{backend.row_number} AS line"])
    )
    cluster = nw.col("cluster")
    shared = nw.concat_str(nw.lit("id "), cluster.cast(nw.String()))
    return numbered.with_columns(cluster=_value(field)).with_columns(
        cluster=nw.when(_is_given(cluster, field)).then(shared).otherwise(nw.col("line").cast(nw.String()))
    )
