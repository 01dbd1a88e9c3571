"""The docs' commands, configs and lists of settings agree with the product."""

import re
import shlex
from pathlib import Path

import pytest
from made_up import tickets, write_csv
from pydantic import BaseModel
from textmill.cli.arguments import parser
from textmill.modules.models import FAMILIES
from textmill.pipeline import Config, run
from textmill.serving import Classifier

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These need a network, a cluster or the public data, or do not end.
ONLY_PARSED = re.compile(
    r"--preset|--model encoder|--class|--add-labels|bigquery:|textmill (kubeflow|serve|rollback)"
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    text = page.read_text().replace("\\\n", " ")
    lines = re.findall(r"^(?:    |\$ )?(textmill [a-z]+\b.*)$", text, re.MULTILINE)
    names = "run|label|study|predict|serve|runs|report|rollback|prune|kubeflow"
    return [
        line for line in lines if re.match(rf"textmill ({names})( |$)", line) and " [" not in line
    ]


@pytest.mark.slow
def test_the_commands_run(textmill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tickets.csv", "posts.csv"):
        write_csv(tmp_path / name, tickets())
    (tmp_path / "textmill.yaml").write_text(blocks(ROOT / "docs/configuration.md", "yaml")[0])
    found = list(dict.fromkeys(command for page in PAGES for command in commands(page)))
    assert len(found) > 15
    for command in found:
        arguments = shlex.split(command, comments=True)[1:]
        parser().parse_args(arguments)
        if not ONLY_PARSED.search(command):
            status, _, errors = textmill(*arguments)
            assert status == 0, f"{command}\n{errors}"
    for code in blocks(ROOT / "docs/configuration.md", "python") + blocks(
        ROOT / "docs/serving.md", "python"
    ):
        exec(code, {})


@pytest.mark.slow
def test_the_example_family_is_tuned_and_served(tmp_path, monkeypatch):
    [code], names = blocks(ROOT / "docs/architecture.md", "python"), {}
    exec(code, names)
    monkeypatch.setitem(FAMILIES, "length", names["Length"])
    rows = tickets(300, teams=("billing", "outage"))
    rows = [row | {"body": row["body"] + " again" * 9 * (n % 2)} for n, row in enumerate(rows)]
    data = write_csv(tmp_path / "tickets.csv", rows)
    workspace = tmp_path / "workspace"
    summary = run(data, text="body", label="team", model="length", workspace=workspace)
    assert (len(summary["trials"]), summary["test"]["accuracy"]) == (2, 1)
    assert Classifier(workspace).predict("again " * 20).label == "outage"


def test_the_configs_load(tmp_path):
    configs = [block for page in PAGES for block in blocks(page, "yaml")]
    assert configs
    for config in configs:
        (tmp_path / "config.yaml").write_text(config)
        assert Config.load(tmp_path / "config.yaml") != Config()


def test_every_setting_is_documented():
    keys = []
    for name, value in Config():
        keys += [f"{name}.{key}" for key, _ in value] if isinstance(value, BaseModel) else [name]
    manual = "".join(page.read_text() for page in PAGES)
    assert [key for key in keys if f"`{key}" not in manual] == []
    models = "".join((ROOT / "docs" / name).read_text() for name in ("models.md", "encoders.md"))
    settings = {key for family in FAMILIES.values() for key in family.model_fields}
    assert {key for key in settings if f"| `{key}` |" not in models} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
