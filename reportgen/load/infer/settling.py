"""Make one refusal settle everything: follow each suggestion until the input can be read."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from reportgen.errors import InputError
from reportgen.settings import Settings, make_settings

MOST_STEPS = 5


class UndecidedError(InputError):
    """No reading is likely. `trial` is one that could be, with which to find out what else is open."""

    def __init__(self, message: str, *, trial: Mapping[str, object]) -> None:
        super().__init__(message)
        self.trial = trial


def likely(message: str, settings: Mapping[str, object], *, if_: object) -> InputError:
    """Suggests the settings only `if_` there is evidence for them."""
    return InputError(message, suggestion=settings) if if_ else UndecidedError(message, trial=settings)


def settled(first: InputError, attempt: Callable[[Settings], object], settings: Settings) -> InputError:
    """The refusal with all that would follow it. It suggests only what was seen to work."""
    error, messages, sure = first, [str(first)], True
    suggestion: dict[str, object] = {}
    for _ in range(MOST_STEPS):
        step = error.trial if isinstance(error, UndecidedError) else error.suggestion
        sure = sure and bool(error.suggestion)
        suggestion |= step
        if not step:
            break
        parsed = make_settings(step)
        settings = replace(settings, **{name: getattr(parsed, name) for name in step})
        try:
            attempt(settings)
        except InputError as following:
            error = following
            # After a mere trial, a fault may be the trial's own.
            is_open = sure or isinstance(error, UndecidedError) or error.suggestion
            if is_open and str(error) not in messages:
                messages.append(str(error))
        else:
            return InputError("\nAlso: ".join(messages), suggestion=suggestion if sure else None)
    return InputError("\nAlso: ".join(messages))
