"""`run` on a DataFrame or a Path."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import tickets
from textmill.modules import sources
from textmill.pipeline import Config, InputError, run

QUICK = {"name": "naive_bayes", "tune": False}


def test_a_data_frame_is_cached_by_its_content_and_its_config_runs_again(job):
    frame = pd.DataFrame(tickets())
    first = run(frame, text="body", label="team", model=QUICK, workspace=job.workspace)
    assert (first["version"], first["rows"]["read"]) == (1, 600)

    data = {"address": frame.set_index(frame.index + 7), "text": "body", "label": "team"}
    again = run(config=Config(data=data, model=QUICK, workspace=job.workspace))
    assert (again["verdict"], job.ran) == ("unchanged", [])
    stored = Config.load(job.workspace / "runs/0001/config.yaml")
    assert len(list(sources.open_rows(stored.data)[1])) == 600

    job.command("prune")
    assert list((job.workspace / "cache/frames").iterdir()) == []


def test_any_cell_is_read_as_a_files_would_be(tmp_path):
    frame = pd.DataFrame(
        {
            0: ["one", None, 3, pd.NA, "half \ud83d", "=1+1"],
            "label": [1, 2, 1, 2, 2, np.nan],
            "when": [pd.Timestamp("2020-01-01"), pd.NaT] * 3,
        }
    )
    given = Config(data={"address": frame, "text": "0", "label": "label"}).data
    stored = sources.store_frames(given, tmp_path)
    assert [(row.text[:4], row.skip or row.label) for row in sources.open_rows(stored)[1]] == [
        ("one", "1"),
        ("", "blank_text"),
        ("3", "1"),
        ("", "blank_text"),
        ("half", "2"),
        ("=1+1", "blank_label"),
    ]
    frame.loc[0, "label"] = 2
    assert sources.store_frames(given, tmp_path).address != stored.address
    frame["odd"] = [object(), np.ones(2), {1}, b"\xff", 2**70, np.float32(1)]
    assert len(list(sources.open_rows(sources.store_frames(given, tmp_path))[1])) == 6


def test_a_path_is_a_file_whatever_its_name():
    data = Config(data={"address": Path("sample"), "test": Path("a/b.csv")}).data
    assert (data.address, data.test) == ("./sample", "a/b.csv")


def test_mistakes_are_named(tmp_path):
    with pytest.raises(InputError, match="The DataFrame is empty"):
        run(pd.DataFrame({"text": []}), workspace=tmp_path)
    with pytest.raises(InputError, match=r"has no column `teams`.*Did you mean"):
        run(pd.DataFrame(tickets(9)), label="teams", workspace=tmp_path)
    with pytest.raises(InputError, match="Unknown config key `lable`"):
        run("tickets.csv", lable="team")
    with pytest.raises(TypeError, match="put `label` in it"):
        run(Config(), label="team")
