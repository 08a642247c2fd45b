"""Round numbers and format them for people. Every page and sentence rounds here."""

import math

MINUS = "\N{MINUS SIGN}"
HUGE = 1e15


def _signed(text: str) -> str:
    return MINUS + text[1:] if text.startswith("-") else text


def number(value: float, digits: int = 3) -> str:
    """Rounded to `digits` decimals, with more where rounding would show a false 0 or 1."""
    size = abs(value)
    if size >= HUGE:
        return _signed(f"{value:.3e}")
    if size >= 100:
        return _signed(f"{value:,.{0 if size >= 1000 else 1}f}")
    if 0 < size < 1e-6:
        return _signed(f"{value:.1e}")
    if 0 < size < 10 ** (1 - digits):
        digits = max(digits, 1 - math.floor(math.log10(size)))
    # Closer to 1 than nine decimals can show, it is a 1 with the dust of arithmetic on it.
    while round(size, 9) < 1 and round(size, digits) == 1:
        digits += 1
    return _signed(f"{value + 0.0:.{digits}f}")


def percent(share: float, digits: int = 1) -> str:
    """A share as a percentage that is 0% or 100% only when it is exactly so."""
    value = share * 100 + 0.0
    while digits < 7 and share not in (0, 1) and round(value, digits) in (0, 100):
        digits += 1
    return _signed(f"{value:.{0 if share in (0, 1) else digits}f}%")


def amount(value: float) -> str:
    """A count, a sum of weights or a cost."""
    if abs(value) >= HUGE:
        return number(value)
    if value == round(value) or abs(value) >= 1000:
        return _signed(f"{value + 0.0:,.0f}")
    return number(value, 1 if abs(value) >= 10 else 2)


def score(value: float) -> str:
    """A threshold, to four significant digits, and never a false 1."""
    digits = 4
    while digits < 12 and value != 1 and float(f"{value:.{digits}g}") == 1:
        digits += 1
    return _signed(f"{value + 0.0:.{digits}g}") if abs(value) < 1e4 else amount(value)


def round_step(span: float, most: int) -> tuple[float, int]:
    """The smallest step of 1, 2, 2.5, 5 or 10 times a power of ten that covers `span` in `most` steps.

    Factor and exponent come apart, so that multiples can be written as exact decimals: 3 * 0.1 is not 0.3.
    """
    least = span / most
    exponent = math.floor(math.log10(least))
    # The tolerance keeps a span that is round but for rounding error from taking the next step up.
    factor = next(each for each in (1, 2, 2.5, 5, 10) if least <= each * 10.0**exponent * (1 + 1e-9))
    return factor, exponent


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.3f}"


def p_clause(value: float) -> str:
    """A p-value as it stands in a sentence."""
    return f"p {p_value(value)}" if value < 0.001 else f"p = {p_value(value)}"


def counted(value: float, noun: str, plural: str | None = None) -> str:
    return f"{amount(value)} {noun if value == 1 else plural or noun + 's'}"


def named(label: str, most: int = 60) -> str:
    """A class, model or slice as it stands in a sentence."""
    return f"“{label if len(label) <= most else label[: most - 1] + '…'}”"


def series(items: list[str], most: int = 4) -> str:
    """Items as "a, b and c", ending in "and 7 more" where they are many."""
    shown = items if len(items) <= most else [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
