import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from textmill.modules.errors import InputError
from textmill.serving.texts import texts_of

COLUMNS = {"id": [1, 2], "body": ["my invoice", None], "title": ["Refund", "Crash"]}


@pytest.mark.parametrize("table", [pd.DataFrame, pa.table, dict])
def test_a_table_gives_the_columns_of_training_in_their_order(table):
    assert list(texts_of(table(COLUMNS), ["title", "body"])) == ["Refund\nmy invoice", "Crash"]


@pytest.mark.parametrize("trained_on", [None, ["text"]])
def test_a_table_of_one_column_needs_no_name(trained_on):
    assert list(texts_of(pd.DataFrame({"body": ["a"]}), trained_on)) == ["a"]


@pytest.mark.parametrize("trained_on", [None, ["title", "summary"]])
def test_a_table_without_those_columns_is_refused(trained_on):
    with pytest.raises(InputError, match=r"this table has \['id', 'body', 'title'\]"):
        texts_of(pd.DataFrame(COLUMNS), trained_on)


def test_missing_values_are_blank_and_numbers_are_text():
    column = pd.Series(["a", np.nan, None, pd.NA, 42.0])
    assert list(texts_of(column, None)) == ["a", "", "", "", "42"]
