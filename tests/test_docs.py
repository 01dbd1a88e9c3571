"""The docs' commands, examples, links and lists of settings agree with the product."""

import re
import shlex
import sys
import tomllib

import pytest
from made_up import tagged_tickets, tickets, write_csv, write_jsonl
from manual import PAGES, ROOT, blocks, check_with_tensorflow_alone
from pydantic import BaseModel
from textmill.cli.arguments import parser
from textmill.modules.evaluation import checks
from textmill.modules.models import FAMILIES
from textmill.pipeline import Config, run
from textmill.serving import Classifier

CHANGELOG = ROOT / "CHANGELOG.md"
MANUAL = "".join(page.read_text() for page in PAGES)
# These need a network, a cluster, the public data or earlier steps, or do not end.
ONLY_PARSED = re.compile(
    r"--preset|--model encoder|--class|--add-labels|--gold|bigquery:|beam"
    r"|textmill (kubeflow|serve|rollback|evaluate|drift)"
)
SOURCE = ("cli", "kubeflow", "pipeline", "components", "serving", "modules", "benchmarks")


def commands():
    """Each command that stands on a line of its own, once, in the order of the pages."""
    lines = re.findall(r"^(?: +|\$ )?(textmill \w+.*)$", MANUAL.replace("\\\n", " "), re.MULTILINE)
    names = "run|label|study|predict|serve|runs|report|rollback|prune|kubeflow|evaluate|drift"
    return list(dict.fromkeys(line for line in lines if re.match(rf"textmill ({names})\b", line)))


def arguments_of(command):
    return shlex.split(command, comments=True)[1:]


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_commands_parse():
    assert len(commands()) > 15
    for command in commands():
        parser().parse_args(arguments_of(command))


@pytest.mark.slow
def test_the_commands_and_the_python_examples_run(textmill, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())  # The labeler adds the current folder.
    for name in ("tickets.csv", "posts.csv"):
        write_csv(tmp_path / name, tickets())
    write_jsonl(tmp_path / "tagged.jsonl", tagged_tickets())
    (tmp_path / "textmill.yaml").write_text(blocks("configuration.md", "yaml")[0])
    (tmp_path / "rules.py").write_text(blocks("labels.md", "python")[0])
    for command in commands():
        if not ONLY_PARSED.search(command):
            status, _, errors = textmill(*arguments_of(command))
            assert status == 0, f"{command}\n{errors}"
    for page in ("training.md", "configuration.md", "predicting.md", "several-labels.md"):
        for code in blocks(page, "python"):
            exec(code, {})


def test_a_word_model_runs_with_tensorflow_alone(pushed):
    check_with_tensorflow_alone(pushed("svm").folder)


@pytest.mark.slow
def test_the_example_family_is_tuned_and_served(tmp_path, monkeypatch):
    [code], names = blocks("architecture.md", "python"), {}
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
    assert [key for key in keys if f"`{key}" not in MANUAL] == []
    models = "".join((ROOT / "docs" / name).read_text() for name in ("models.md", "encoders.md"))
    first_cells = "".join(re.findall(r"^\| (.*?) \|", models, re.MULTILINE))
    settings = {key for family in FAMILIES.values() for key in family.model_fields}
    assert {key for key in settings if f"`{key}`" not in first_cells} == set()


def test_every_check_is_documented():
    names = [name for name in checks.NAMES if not name.startswith("gold_")]
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


@pytest.mark.parametrize("page", [*PAGES, CHANGELOG], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose_of(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors_of(target), f"{file}#{anchor}"


def test_the_pages_that_the_source_names_exist():
    files = [file for folder in SOURCE for file in (ROOT / folder).rglob("*")]
    source = "".join(file.read_text() for file in files if file.suffix in (".py", ".html", ".js"))
    named = re.findall(r"(docs/[\w-]+\.md)#?([\w-]*)", source)
    assert named
    for file, anchor in named:
        assert (ROOT / file).exists(), file
        assert not anchor or anchor in anchors_of(ROOT / file), f"{file}#{anchor}"


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"(docs/{page.name})" not in readme.read_text()] == []


def test_the_changelog_and_the_examples_have_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert re.findall(r"^## (.*)", CHANGELOG.read_text(), re.MULTILINE)[0] == version
    assert set(re.findall(r"textmill[:-](\d+\.\d+\.\d+)", MANUAL)) == {version}
