import os
from pathlib import Path

import pytest

os.environ["TF_USE_LEGACY_KERAS"] = "1"


@pytest.fixture(scope="session")
def real_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout, in ../shared/data")
    return folder
