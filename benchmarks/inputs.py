"""Each input format."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .harness import Bench, read_jsonl, textmill


def formats(bench: Bench) -> Iterator[str]:
    """`label` with given labels only reads and writes, so its time is the reader's."""
    for rows in (2000, 50_000):
        posts = pd.DataFrame(read_jsonl(bench.posts, rows))
        table = pd.DataFrame(
            {"text": posts["content"].str[:30_000], "label": posts["subreddit"].str[0]}
        )
        seconds = {}
        for path in _written(table, bench.scratch / f"formats-{rows}"):
            command = ("label", path, "--label", "label", "--output", bench.scratch / "read.jsonl")
            seconds[path.name] = round(textmill(*command).seconds, 1)
        yield f"seconds to read {rows:,} posts: {seconds}"


def _written(table: pd.DataFrame, folder: Path) -> list[Path]:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    table.to_csv(folder / "rows.csv", index=False)
    table.to_json(folder / "rows.jsonl", orient="records", lines=True)
    table.to_json(folder / "rows.json", orient="records")
    table.to_parquet(folder / "rows.parquet")
    as_text = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with pd.ExcelWriter(folder / "rows.xlsx", "xlsxwriter", engine_kwargs=as_text) as workbook:
        table.to_excel(workbook, index=False)
    lines = (f"__label__{label} {' '.join(text.split())}\n" for text, label in table.to_numpy())
    (folder / "fasttext.txt").write_text("".join(lines))
    for number, (text, label) in enumerate(table.to_numpy()):
        (folder / "folders" / label).mkdir(parents=True, exist_ok=True)
        (folder / "folders" / label / f"{number}.txt").write_text(text)
    return sorted(folder.iterdir())
