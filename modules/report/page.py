"""report.html: one file that opens offline, with no script. The template escapes every value."""

from collections.abc import Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import charts, confusions, sure_charts, trials
from .layouts import Layout, layout_of
from .summary import Summary, goal_name, measure_name, score_names


def render(summary: Summary, details: dict[str, Any] | None) -> str:
    layout = layout_of(summary)
    page = _templates(layout).get_template("report.html")
    if details is None:
        return page.render(run=summary, details=None)
    return page.render(
        run=summary,
        details=details,
        names=score_names(summary, "agreement"),
        measure=measure_name(summary),
        goal=goal_name(summary),
        trials=trials.described(summary["trials"], summary["goal"]),
        final_settings=trials.final_settings(summary["settings"]),
        curves=charts.learning_curves(summary),
    )


def render_evaluation(results: Sequence[Any], details: Sequence[dict[str, Any]]) -> str:
    """The report of `evaluate`, from each version's result and details."""
    page = _templates(layout_of(results[-1])).get_template("evaluation.html")
    return page.render(results=results, versions=list(zip(results, details, strict=True)))


def _templates(layout: Layout) -> Environment:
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
        capitalised=lambda name: name[0].upper() + name[1:],
        settings=_settings,
        wrappable=_wrappable,
    )
    templates.globals.update(
        layout=layout, charts=charts, sure_charts=sure_charts, most_classes=confusions.MOST_CLASSES
    )
    return templates


def _wrappable(name: str) -> Markup:
    """Lets a long class name break after an underscore, rather than inside a word."""
    return Markup("_<wbr>").join(name.split("_"))


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in settings.items())
