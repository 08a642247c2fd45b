"""Look up a column by its name, or refuse with the names that there are."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import InputError, listing, near_miss, quoted
from reportgen.load import hints, names
from reportgen.load.columns import Column


@dataclass(frozen=True)
class Header:
    source: str
    columns: Sequence[Column]

    def found(self) -> str:
        return f" The columns are {listing((column.name for column in self.columns), most=40)}."

    def matching(self, name: str) -> list[Column]:
        """Exact spelling wins over another letter case, and the predictions over the labels file."""
        for same in (lambda other: other == name, lambda other: names.fold(other) == names.fold(name)):
            if matches := [column for column in self.columns if same(column.name)]:
                return [column for column in matches if not column.joined] or matches
        return []

    def named(self, name: str, flag: str) -> Column:
        matches = self.matching(name)
        if not matches:
            raise self.lacking(name, flag)
        if len(matches) > 1:
            raise self.two_candidates([column.name for column in matches], flag)
        return self.single(matches[0])

    def lacking(self, name: str, flag: str) -> InputError:
        """Neither the truth nor a model's output is offered for the other."""
        unfit = {"--truth": ("prediction", "score"), "--score": ("truth",), "--pred": ("truth",)}.get(
            flag, ()
        )
        hint = near_miss(name, (c.name for c in self.columns if hints.hint(c.name).role not in unfit))
        return InputError(f"{self.source} has no column {quoted(name)} ({flag}).{hint}{self.found()}")

    def single(self, column: Column) -> Column:
        if column.repeated:
            raise InputError(f"{self.source} has two columns called {quoted(column.name)}. Rename one.")
        return column

    def customary(self, customs: Sequence[str]) -> list[Column]:
        return [column for column in self.columns if names.fold(column.name) in customs]

    def two_candidates(self, candidates: Sequence[str], flag: str) -> InputError:
        return InputError(
            f"{self.source} has more than one candidate for {flag}: {listing(candidates)}. "
            f"Name the right one with {flag}."
        )

    def without(self, *taken: Column | None) -> "Header":
        return Header(self.source, [column for column in self.columns if column not in taken])
