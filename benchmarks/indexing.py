"""The time to index 500,000 words of HTML, and to open them again.

    uv run benchmarks/indexing.py WORK

Each figure is a new process, from its start to its first search's answer.
"""

import argparse
import asyncio
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from corpora import corpus
from sayonce.research.sources.extraction import extract_passages
from sayonce.research.sources.library import open_library
from sayonce.research.sources.listing import Access
from sayonce.settings import Settings
from sayonce.text.meaning import Embedder


def search(folder, cache):
    embedder = Embedder("en", Settings().cache)
    library = asyncio.run(open_library([folder], Access(anywhere=True), embedder, cache))
    assert library.search("How do I restore a backup?", 5)


def fill(folder, documents, wanted):
    folder.mkdir(parents=True)
    words = 0
    for count, file in enumerate(sorted(documents.iterdir()), 1):
        passages = extract_passages(file.read_bytes(), "text/html")
        words += sum(len(passage.text.split()) for passage in passages)
        shutil.copy(file, folder)
        if words >= wanted:
            return print(f"{words:,} words in {count} files")
    sys.exit(f"The corpus has only {words:,} words.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--words", type=int, default=500_000)
    parser.add_argument("--once", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    root = options.work / "indexing"
    if options.once:
        return search(str(root / "documents"), root / "cache")
    shutil.rmtree(root, ignore_errors=True)
    fill(root / "documents", corpus(options.work, "postgresql"), options.words)
    Embedder("en", Settings().cache).embed(["The model is downloaded before the clock starts."])
    for turn in ("First time", "Second time", "Third time"):
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        subprocess.run([sys.executable, __file__, options.work, "--once"], check=True)
        seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        print(f"{turn}: {seconds:.1f} s, {cpu:.1f} CPU s", flush=True)
    return None


if __name__ == "__main__":
    main()
