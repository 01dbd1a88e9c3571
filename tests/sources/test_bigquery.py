"""TFX's BigQuery extension, with Google's client and Beam's connector replaced by fakes."""

import datetime
from types import SimpleNamespace

import pytest
from textmill.modules.errors import InputError
from textmill.modules.label_sets import packed
from textmill.modules.sources import DataSettings, fingerprint

QUERY = "bigquery:SELECT post, tags, day FROM posts;"
RESULT = [
    {"post": "two\nlines", "tags": ["java"], "day": datetime.date(2024, 3, 1)},
    {"post": None, "tags": ["c#", "sql"], "day": None},
]


def fail(_, cause):
    """Raises, inside a step, what `apache_beam.io.gcp.bigquery_tools` does."""
    from apitools.base.py.exceptions import HttpForbiddenError

    if cause == "job":
        raise RuntimeError("BigQuery job 1 failed. Error Result: division by zero")
    raise HttpForbiddenError({"status": "403"}, f"User does not have {cause} permission", "url")


@pytest.fixture(autouse=True)
def service(monkeypatch):
    import apache_beam as beam
    from apache_beam.io.gcp import bigquery as connector
    from google.cloud import bigquery

    service = SimpleNamespace(error=None, reads=[], beams_error=None)

    def query(sql):
        if service.error:
            raise service.error
        assert sql.endswith("LIMIT 0")
        schema = [bigquery.SchemaField(name, "STRING") for name in RESULT[0]]
        return SimpleNamespace(result=lambda: SimpleNamespace(schema=schema))

    def read_result(**options):
        service.reads.append(options)
        rows = beam.Create(RESULT, reshuffle=False)
        return rows | beam.Map(fail, service.beams_error) if service.beams_error else rows

    monkeypatch.setattr(
        bigquery, "Client", lambda project: SimpleNamespace(project=project, query=query)
    )
    monkeypatch.setattr(connector, "ReadFromBigQuery", read_result)
    return service


def test_a_query_is_run_once_with_the_limit_in_it(service, read):
    rows = read(QUERY, label="tags", slices="day", limit=5, bigquery_temp="gs://b/temp")
    assert [row[:5] for row in rows] == [
        ("two\nlines", "java", ("2024-03-01",), "data", None),
        ("", packed(["c#", "sql"]), ("",), "data", "blank_text"),
    ]
    (options,) = service.reads
    assert options["query"] == "SELECT * FROM (SELECT post, tags, day FROM posts\n) LIMIT 5"
    assert options["gcs_location"] == "gs://b/temp"


def test_a_missing_column_costs_no_query(service, read):
    with pytest.raises(InputError, match="no column `body`"):
        read(QUERY, text="body")
    assert service.reads == []


def test_failures_are_explained(service, read):
    from google.api_core.exceptions import BadRequest
    from google.auth.exceptions import DefaultCredentialsError

    service.error = BadRequest("Syntax error at [1:8]")
    with pytest.raises(InputError, match=r"Syntax error at \[1:8\]"):
        read(QUERY)
    service.error = DefaultCredentialsError("No credentials")
    with pytest.raises(InputError, match="gcloud auth"):
        read(QUERY)


@pytest.mark.parametrize(
    ("cause", "message"),
    [
        ("job", "division by zero.*Check the query"),
        ("bigquery.datasets.create", "right to create one.*data.bigquery_dataset"),
    ],
)
def test_beams_failures_are_explained(cause, message, service, read):
    service.beams_error = cause
    with pytest.raises(InputError, match=message):
        read(QUERY)


def test_a_data_set_can_be_named_for_the_temporary_table(service, read):
    read(QUERY, bigquery_project="paying", bigquery_dataset="scratch")
    reference = service.reads[0]["temp_dataset"]
    assert (reference.projectId, reference.datasetId) == ("paying", "scratch")


def test_a_result_is_never_taken_from_the_cache():
    assert fingerprint(DataSettings(address=QUERY)) != fingerprint(DataSettings(address=QUERY))
