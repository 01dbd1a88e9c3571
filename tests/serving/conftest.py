import pytest
from servers import embedded_server, serving_folder
from stubborn_model import write_stubborn_model
from tagging_model import write_tagging_model


@pytest.fixture(scope="session")
def embedded(pushed, tmp_path_factory):
    """The embedded server on the `embedding` model, for tests that leave its folder alone."""
    folder = serving_folder(tmp_path_factory.mktemp("embedded"), pushed("embedding").folder)
    with embedded_server(folder) as server:
        yield server


@pytest.fixture(scope="session")
def stubborn_folder(tmp_path_factory):
    classes = [f"a_long_name_that_only_its_end_tells_apart_{n}" for n in range(77)]
    return write_stubborn_model(tmp_path_factory.mktemp("stubborn") / "1", classes)


@pytest.fixture(scope="session")
def tagging_folder(tmp_path_factory):
    return write_tagging_model(tmp_path_factory.mktemp("tagging") / "1")
