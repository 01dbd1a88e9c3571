"""report.html: one file that opens offline, with no script. The template escapes every value."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import charts
from .summary import Summary, goal_name, measure_name, varied_settings


def render(summary: Summary, details: dict[str, Any] | None) -> str:
    templates = Environment(
        loader=PackageLoader(str(__package__), "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        share="{:.1%}".format,
        count="{:,}".format,
        words=lambda key: key.replace("_", " "),
        settings=_settings,
        wrappable=_wrappable,
    )
    page = templates.get_template("report.html")
    if details is None:
        return page.render(run=summary, details=None)
    trials = list(zip(summary["trials"], varied_settings(summary["trials"]), strict=True))
    return page.render(
        run=summary,
        details=details,
        measure=measure_name(summary),
        goal=goal_name(summary),
        trials=trials,
        confusion=charts.confusion(list(summary["test"]["classes"]), details["confusion"]),
        class_rows=charts.weakest_first(summary["test"]["classes"], details["confusion"]),
        curves=charts.learning_curves(summary),
    )


def _wrappable(name: str) -> Markup:
    """Lets a long class name break after an underscore, rather than inside a word."""
    return Markup("_<wbr>").join(name.split("_"))


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in settings.items())
