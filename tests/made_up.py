"""Made-up support tickets, whose team a small model can learn from a few hundred rows."""

import csv
import json
import random

TOPICS = {
    "billing": "invoice refund charge payment receipt price card overcharged école don't",
    "outage": "crash timeout error offline broken slow restart failing c++ 宕机",
    "account": "password login username profile email signup locked reset 😍 c#",
}
FILLER = "the my a please help with today again since we our it is not very hello thanks and for"
SECRET = "hunter2swordfish"


def tickets(count=600, *, teams=tuple(TOPICS), seed=0, noise=0.0):
    """`noise` is the share of rows whose team is drawn at random."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        team = teams[number % len(teams)]
        words = rng.choices(TOPICS[team].split(), k=3) + rng.choices(FILLER.split(), k=6)
        rng.shuffle(words)
        label = rng.choice(teams) if rng.random() < noise else team
        rows.append({"body": " ".join(words), "team": label, "region": rng.choice(["eu", "us"])})
    return rows


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def tagged_tickets(count=600, *, seed=0, noise=0.0):
    """Each is for none, one or two `teams`. `noise` is the chance that a team's tag is flipped."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        teams = rng.sample(list(TOPICS), rng.choice([0, 1, 1, 1, 2, 2]))
        words = [word for team in teams for word in rng.choices(TOPICS[team].split(), k=3)]
        words += rng.choices(FILLER.split(), k=6)
        rng.shuffle(words)
        tags = [team for team in TOPICS if (team in teams) != (rng.random() < noise)]
        rows.append({"body": " ".join(words), "teams": tags, "region": rng.choice(["eu", "us"])})
    return rows


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
