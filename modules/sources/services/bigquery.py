"""The result of a BigQuery query, read by TFX's own extension."""

import re
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import orjson

from ...errors import InputError
from ..cells import as_string
from ..settings import DataSettings
from ..source import Advance, NamedSource, Record

# The words in an error, and what to do about it.
_FIXES = (
    (
        r"datasets\.create",
        "Beam puts the result in a temporary data set. Ask for the right to create one (the role "
        "BigQuery User), or name one that you may write to with data.bigquery_dataset.",
    ),
    (
        r"readsessions\.",
        "Ask for the role BigQuery Read Session User, or name a gs:// folder to export through "
        "with data.bigquery_temp.",
    ),
    (r"No space left on device", "The rows pass through $TMPDIR: point it to a larger disk."),
    (
        r"Credentials|RefreshError|Unauthorized|TransportError|Connection|ServerNotFound|Timeout"
        r"|Project was not passed",
        "Check the network, sign in with `gcloud auth application-default login`, and set "
        "data.bigquery_project.",
    ),
    (r"", "Check the query, and data.bigquery_project."),
)


class BigQuery(NamedSource):
    name = "the query's result"

    def __init__(self, query: str, settings: DataSettings) -> None:
        # The line break ends a comment on the query's last line.
        self._query = query.strip().rstrip(";") + "\n"
        self._settings = settings

    def identity(self) -> str:
        """Tables change and queries can be random, so a result is never taken for a known one."""
        return uuid.uuid4().hex

    @cached_property
    def _client(self) -> Any:
        from google.cloud import bigquery

        return bigquery.Client(project=self._settings.bigquery_project)

    @cached_property
    def columns(self) -> tuple[str, ...]:  # type: ignore[override]
        with _explaining_failure():
            # As in TFX's executor: no rows, so no cost.
            result = self._client.query(f"SELECT * FROM ({self._query}) LIMIT 0").result()
        return tuple(field.name for field in result.schema)

    def read(self, wanted: Sequence[int], advance: Advance) -> Iterator[Record]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "rows.jsonl"
            with _explaining_failure():
                self._export([self.columns[at] for at in wanted], path)
            with path.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    advance(1)
                    yield f"bigquery:{number}", orjson.loads(line)

    def _export(self, names: list[str], path: Path) -> None:
        import apache_beam as beam
        from apache_beam.io.gcp.internal.clients.bigquery import DatasetReference
        from apache_beam.options.pipeline_options import PipelineOptions
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner
        from tfx.extensions.google_cloud_big_query import utils

        limit, temp = self._settings.limit, self._settings.bigquery_temp
        query = f"SELECT * FROM ({self._query}) LIMIT {limit}" if limit else self._query
        config: dict[str, Any] = {"gcs_location": temp} if temp else {"method": "DIRECT_READ"}
        if name := self._settings.bigquery_dataset:
            config["temp_dataset"] = DatasetReference(
                projectId=self._client.project, datasetId=name
            )
        # Without a named runner, Beam downloads one.
        options = PipelineOptions([], project=self._client.project)
        with beam.Pipeline(FnApiRunner(), options) as pipeline:
            _ = (
                pipeline
                | utils.ReadFromBigQuery(query=query, big_query_custom_config=config)
                | beam.Map(partial(_as_line, names))
                | beam.io.WriteToText(str(path), shard_name_template="")
            )


def _as_line(names: list[str], row: dict[str, Any]) -> str:
    return as_string([row.get(name) for name in names])


@contextmanager
def _explaining_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # Beam raises apitools' HttpError for a refused request and RuntimeError for a failed job,
        # and turns most errors inside a step into a RuntimeError that keeps only their words.
        cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
        fix = next(fix for words, fix in _FIXES if re.search(words, cause))
        raise InputError(f"BigQuery did not give the query's rows: {cause}. {fix}") from error
