"""The result of a BigQuery query, read by TFX's own extension."""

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
        from apache_beam.options.pipeline_options import PipelineOptions
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner
        from tfx.extensions.google_cloud_big_query import utils

        limit, temp = self._settings.limit, self._settings.bigquery_temp
        query = f"SELECT * FROM ({self._query}) LIMIT {limit}" if limit else self._query
        config = {"gcs_location": temp} if temp else {"method": "DIRECT_READ"}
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
    return orjson.dumps([row.get(name) for name in names], default=as_string).decode()


@contextmanager
def _explaining_failure() -> Iterator[None]:
    from google.api_core.exceptions import GoogleAPIError
    from google.auth.exceptions import GoogleAuthError

    try:
        yield
    except GoogleAPIError as error:
        raise InputError(
            f"BigQuery did not run the query: {error}. Check the query, and data.bigquery_project."
        ) from error
    except (GoogleAuthError, OSError) as error:
        raise InputError(
            f"Cannot reach BigQuery: {str(error).rstrip('.')}. Check the network, sign in with "
            "`gcloud auth application-default login`, and set data.bigquery_project."
        ) from error
