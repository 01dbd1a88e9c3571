import csv

import pytest
from encoded import corpora
from made_up import tickets
from textmill.modules.models import BagOfWords, Cnn, Embedding, Svm
from textmill.modules.study.designs import Design
from textmill.modules.study.experiment import experiment
from textmill.modules.study.write_up import write_up
from textmill.modules.tuning.held_out import HeldOut
from textmill.modules.tuning.search import Search


def read(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.slow
def test_the_reddit_study_writes_the_papers_table_pushes_nothing_and_resumes(textmill, tmp_path):
    command = (
        "study",
        "sample",
        "--preset",
        "reddit",
        "--limit",
        600,
        "--seeds",
        42,
        "--workspace",
        tmp_path,
    )
    status, output, _ = textmill(*command)
    header, *rows = read(tmp_path / "studies/reddit/seed-42.csv")
    assert (status, len(header), header[1]) == (0, 10, "10 epochs, batch 32")
    scores = {row[0]: list(map(float, row[1:])) for row in rows}
    assert list(scores) == [
        "Accuracy",
        "Loss",
        "Validation accuracy",
        "Validation loss",
        "Test accuracy",
    ]
    assert scores["Test accuracy"] != scores["Validation accuracy"]
    assert "made-up" in output
    assert not (tmp_path / "serving").exists()
    _, again, errors = textmill(*command)
    assert (again, errors.splitlines()[-2].split()) == (output, ["Study", "reused"])


@pytest.mark.parametrize(
    ("name", "design", "table", "rows"),
    [
        ("stackoverflow", Design([BagOfWords(units=8)]), "sample-predictions", 10),
        (
            "news",
            Design([Svm(), Cnn(deep=True, epochs=1, filters=4)], (0.5, 1.0)),
            "weighted-f1-of-the-cnn",
            2,
        ),
        (
            "imdb",
            Design([Embedding(length=n, epochs=1) for n in (3, 9)]),
            "test-accuracy-over-the-seeds",
            2,
        ),
    ],
)
@pytest.mark.slow
def test_each_study_writes_its_tables_and_plots(tmp_path, name, design, table, rows):
    hostile = [row | {"body": "=1|<b>" + row["body"]} for row in tickets(60, seed=2)]
    train, validation, test = corpora(tmp_path, tickets(200), tickets(30, seed=1), hostile)
    search = Search(HeldOut.validation(train, validation), 42, "accuracy", tmp_path / "trials")
    trials = experiment(design, search, test)
    sizes = dict.fromkeys(["train", "validation", "test"], 1)
    facts = {
        "source": "tickets",
        "notes": [],
        "labeler": None,
        "classes": train.classes,
        "rows": sizes,
    }
    write_up(name, [facts | {"seed": seed, "trials": trials} for seed in (1, 2)], tmp_path)

    assert len(read(tmp_path / f"{table}.csv")) == 1 + rows
    assert sum(map(sum, trials[0]["scores"]["test_confusion"])) == 60
    assert (trials[0]["training_rows"] < 130) == (name == "news")
    assert list(tmp_path.glob("*.png"))
    assert "<b>" not in (tmp_path / "results.md").read_text()
