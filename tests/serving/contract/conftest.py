"""What clients rely on, asked of a real TF Serving and, over REST, of the embedded server too."""

import pytest
from servers import serving_folder, tf_serving_or_skip
from textmill.serving import Classifier


@pytest.fixture(scope="session")
def real(pushed, tmp_path_factory):
    start = tf_serving_or_skip()
    folder = serving_folder(tmp_path_factory.mktemp("real"), pushed("embedding").folder)
    with start(folder) as server:
        yield server


@pytest.fixture(params=["embedded", "real"])
def server(request, pushed):
    # Asking for `pushed` here marks these tests as slow.
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def reference(pushed):
    return Classifier(pushed("embedding").folder)
