import os

from textmill.serving.light_models import process_set_up_for

THREADS, ONEDNN = "TF_NUM_INTRAOP_THREADS", "TF_ENABLE_ONEDNN_OPTS"


def test_the_settings_are_for_light_models_yield_to_the_users_and_reach_no_child(monkeypatch):
    monkeypatch.delenv(THREADS, raising=False)
    monkeypatch.setenv(ONEDNN, "1")
    with process_set_up_for({"model": "svm"}):
        assert (os.environ[THREADS], os.environ[ONEDNN]) == ("1", "1")
    assert (os.environ.get(THREADS), os.environ[ONEDNN]) == (None, "1")
    with process_set_up_for({"model": "encoder"}):
        assert THREADS not in os.environ
