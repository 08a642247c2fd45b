"""Fill a template, escaping every variable for that kind of file."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, TemplateSyntaxError, select_autoescape
from markupsafe import Markup

from reportgen.errors import ReportgenError
from reportgen.render.assets import Assets
from reportgen.render.text import for_markdown, for_page


def fill(name: str, template: Path | None, **variables: object) -> str:
    if template is None:
        return bundled_environment().get_template(name).render(variables)
    if not template.is_dir():
        raise ReportgenError(f'--template needs a folder, and "{template}" is not one.')
    try:
        return _environment(template).get_template(name).render(variables)
    except TemplateSyntaxError as error:
        place = f'"{error.name}", line {error.lineno}'
        raise ReportgenError(
            f"The template {place}: {error.message} Correct it, or drop --template."
        ) from error
    except Exception as error:  # a user's template can raise anything
        raise ReportgenError(
            f'The templates in "{template}" failed: {error}. Correct them, or drop --template.'
        ) from error


@cache
def bundled_environment() -> Environment:
    """Kept, with its compiled templates. A user's folder is read afresh, as it may have been edited."""
    return _environment(None)


def _environment(template: Path | None) -> Environment:
    assets = Assets(template)
    environment = Environment(
        loader=FileSystemLoader(assets.folders),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        finalize=_showable,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # folding constants takes longer than it saves in one rendering
    )
    environment.filters["markdown"] = for_markdown
    # Style sheets and scripts hold no variables, so they are copied in without being compiled.
    environment.globals["verbatim"] = lambda name: Markup(assets.read(name).decode("utf-8"))
    return environment


def _showable(value: object) -> object:
    return for_page(value) if isinstance(value, str) and not isinstance(value, Markup) else value
