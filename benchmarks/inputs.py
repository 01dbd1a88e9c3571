"""Each input format, and data of unusual shapes."""

import json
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


def shapes(bench: Bench) -> Iterator[str]:
    """`auto` on posts and their titles, with the subreddit as the class."""
    posts = pd.DataFrame(read_jsonl(bench.posts)).rename(columns={"subreddit": "label"})

    def largest(classes: int) -> pd.DataFrame:
        return posts[posts["label"].isin(posts["label"].value_counts().index[:classes])]

    few = largest(20)
    joined = few.groupby(["label", few.groupby("label").cumcount() // 20])["content"].agg(" ".join)
    cases = {
        "very short texts": largest(50).assign(
            text=posts["title"].str.split().str[:3].str.join(" ")
        ),
        "very long texts": joined.rename("text").reset_index("label"),
        "many classes": largest(500).assign(text=posts["title"]),
    }
    for name, table in cases.items():
        path, workspace = bench.scratch / "shape.jsonl", bench.scratch / "shape"
        shutil.rmtree(workspace, ignore_errors=True)
        table[["text", "label"]].to_json(path, orient="records", lines=True)
        run = textmill("run", path, "--label", "label", "--json", "--workspace", workspace)
        summary = json.loads(run.output)
        size = f"{len(table):,} rows of {table['text'].str.len().mean():,.0f} characters"
        yield (
            f"{name}: {size}, {len(summary['classes'])} classes: {run.seconds:.0f} s, "
            f"{run.gibibytes:.1f} GiB, {summary['model']} {summary['test']['accuracy']:.1%}"
        )
