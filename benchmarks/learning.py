"""Whether what is learned from one article's edits shows in the next, on real models.

    uv run python benchmarks/learning.py WORK

A script plays the editor. It changes three habits of the default model wherever they stand, and
the same second article is then written without the lessons and with them.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
EDITS = {r"\bprevent\b": "stop", r"\bexcess\b": "extra", r"\bremove\b": "take off"}
PAIRS = Path(__file__).resolve().with_name("restatements.jsonl")
FIRST, SECOND = "How to look after a cast iron pan", "How to keep a bicycle chain clean"


def sayonce(*arguments: object) -> str:
    command = [sys.executable, "-m", "sayonce", *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def write(topic: str, *flags: object) -> Path:
    record = json.loads(sayonce("write", topic, "--seed", 1, "--effort", "quick", "--json", *flags))
    print(f"{record['folder']}: {record['status']}, {record['words']} words", flush=True)
    return Path(record["folder"]) / "index.md"


def habits_in(post: Path) -> list[int]:
    return [len(re.findall(habit, post.read_text("utf-8"))) for habit in EDITS]


def main(work: Path) -> None:
    work.mkdir(parents=True)
    os.chdir(work)
    os.environ["SAYONCE_HOME"] = "home"
    post = write(FIRST, "--words", 1200)
    print("Habits in the first article:", habits_in(post))
    text = post.read_text("utf-8")
    for habit, better in EDITS.items():
        text = re.sub(habit, better, text)
    post.write_text(text, "utf-8")

    def second(home: str) -> list[int]:
        os.environ["SAYONCE_HOME"] = home  # or it would be told of its twin
        return habits_in(write(SECOND, "--words", 800))

    without = second("without")
    os.environ["SAYONCE_HOME"] = "home"
    print(sayonce("learn", "lessons"), end="")
    print(sayonce("learn", "train", "--local-model", SMALLEST), end="", flush=True)
    print(f"Habits in the second: {without} without the lessons, {second('with')} with them")
    write("How to brew tea", "--words", 300, "--local-model", "house-model")
    print(sayonce("learn", "prompts", PAIRS), end="")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
