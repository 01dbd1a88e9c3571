"""The Evaluator's table is the same whether Beam's workers score the rows or not."""

import pytest
from made_up import tagged_tickets, write_jsonl
from pandas.testing import assert_frame_equal
from textmill.components import scoring
from textmill.modules.data import split_writer
from textmill.modules.evaluation import predictions
from textmill.modules.evaluation.scores import IN_SERVICE, MODEL
from textmill.pipeline import artifacts, run


@pytest.mark.slow
def test_several_shards_gold_rows_and_a_renamed_rival(tmp_path, monkeypatch):
    monkeypatch.setattr(split_writer, "BATCH_ROWS", 8)
    data = write_jsonl(tmp_path / "tickets.jsonl", tagged_tickets(500, noise=0.05))
    gold = write_jsonl(tmp_path / "gold.jsonl", tagged_tickets(50, seed=1))
    workspace = tmp_path / "workspace"
    job = {"text": "body", "label": "teams", "gold": str(gold), "workspace": workspace}
    job |= {"model.tune": False}
    assert run(data, model="naive_bayes", **job)["pushed"]

    def table(**more):
        # The floor keeps the first version in service.
        options = {"rename": {"billing": "money"}, "gate.min_accuracy": 1}
        assert not run(data, model="svm", **job, **options, **more)["pushed"]
        return predictions.load(artifacts.outputs(workspace / "runs/latest")["evaluation"])

    local = table()
    monkeypatch.delattr(scoring.Scoring, "here")
    assert_frame_equal(table(beam=["--direct_num_workers=1"]), local)
    shard_rows = split_writer.BATCH_ROWS * split_writer.FILE_BATCHES
    assert local.groupby(predictions.SPLIT).size().min() > shard_rows
    assert "money" in set(local[IN_SERVICE])
    assert (local[IN_SERVICE] != local[MODEL]).any()
