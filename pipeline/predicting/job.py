"""Cuts the input into pieces, has the workers answer them, and puts the output together."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from etils import epath

from ...modules import sources
from ...modules.data.drafts import is_in_bucket
from ...modules.sources.listing import is_remote
from ...modules.sources.source import Source
from ...modules.sources.table import open_texts
from ...modules.terminal import say
from ...serving import pieces
from ...serving.answered_rows import Row, answered_columns
from ...serving.classifier import Classifier
from ...serving.sent_model import SentModel
from ..config import Config
from .outputs import Output
from .workers import Workers, workers_of

# The most that one piece holds, where this machine cuts the input.
PIECE_ROWS, PIECE_CHARACTERS = 20_000, 16_000_000


def predict(
    config: Config, model: Classifier, address: str, output: Output, *, explain: bool
) -> int:
    """Writes the rows that the command writes without Beam. Returns their number."""
    trained_on = model.card.get("data", {}).get("text_columns", ())
    files, texts = open_texts(address, config.data, trained_on)
    table = sources.Table(files, texts, scan=False)
    for note in table.notes:
        say(f"note: {note}")
    workers_read = _can_workers_read(files, address, output.scratch_root)

    with workers_of(config.beam, output.scratch_root) as workers:
        sent = SentModel.copy_of(model.folder, workers.scratch)

        def answer(table: sources.Table, columns: Sequence[str] | None) -> dict[epath.Path, int]:
            name = output.path.name.replace("*", "")  # It tells a worker the format.
            jobs = [
                (sent, explain, columns, _stored(piece, workers), workers.new_file(name))
                for piece in (table.parts() if workers_read else _cut(table))
            ]
            counts = workers.write("classifying", pieces.answer, jobs)
            if None in counts:
                raise sources.MoreColumns
            return {job[-1]: count for job, count in zip(jobs, counts, strict=True)}

        def write(table: sources.Table) -> int:
            columns = answered_columns(model, table.columns, explain=explain)
            return output.write(columns, partial(answer, table))

        try:
            return write(table)
        except sources.MoreColumns:
            if workers_read:
                return write(sources.Table(_scanned(files, workers), texts, scan=False))
            return write(sources.Table(files, texts, scan=True))


def _can_workers_read(files: list[Source], address: str, scratch_root: epath.Path) -> bool:
    """A single file would keep one worker busy, and the others idle."""
    # Workers that share a bucket with this machine do not share its disk.
    is_in_reach = is_remote(address) or not is_in_bucket(scratch_root)
    return len(files) > 1 and is_in_reach and all(map(_can_be_sent, files))


def _can_be_sent(file: Source) -> bool:
    """A zip's members and a workbook's sheets hold their file open."""
    try:
        pickle.dumps(file)
    except (TypeError, AttributeError, pickle.PicklingError):
        return False
    return True


def _cut(rows: Iterable[Row]) -> Iterator[list[Row]]:
    piece: list[Row] = []
    characters = 0
    for row in rows:
        if len(piece) >= PIECE_ROWS or characters >= PIECE_CHARACTERS:
            yield piece
            piece, characters = [], 0
        piece.append(row)
        characters += len(row[1])
    yield piece


def _scanned(files: list[Source], workers: Workers) -> list[Source]:
    jobs = [(_stored(file, workers), workers.new_file()) for file in files]
    workers.write("finding columns", pieces.scan, jobs)
    return [source for _, scanned in jobs for source in pieces.stored(scanned)]


def _stored(value: object, workers: Workers) -> epath.Path:
    """The jobs themselves travel in Beam's graph, which must stay small."""
    pieces.store([value], path := workers.new_file())
    return path
