import pytest
from servers import embedded_server, serving_folder


@pytest.fixture(scope="session")
def embedded(pushed, tmp_path_factory):
    """The embedded server on the `embedding` model, for tests that leave its folder alone."""
    folder = serving_folder(tmp_path_factory.mktemp("embedded"), pushed("embedding").folder)
    with embedded_server(folder) as server:
        yield server
