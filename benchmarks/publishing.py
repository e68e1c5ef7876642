"""Seconds for a whole `sayonce publish --live` command, and for the same command again.

It starts the destinations that the tests use, so run tests/install first.

    uv run python benchmarks/publishing.py
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from blogs.fixtures import FOLDERS, SERVERS, set_targets, start_blog

WORDS = Path(__file__).parents[1].joinpath("LICENSE").read_text("utf-8").split()
SIZES = ((500, 1), (20_000, 10))  # words and images
EARLIER_POSTS = 1000


def write_post(words: int, images: int) -> str:
    draw, blocks = random.Random(words), [f"# A post of {words} words"]
    for number in range(images):
        Image.effect_mandelbrot((1200, 672), (-2, -1, 1 + number, 1), 50).save(f"{number}.webp")
        blocks.append(f'![A figure]({number}.webp "A caption")')
        blocks += (" ".join(draw.choices(WORDS, k=100)) for _ in range(words // images // 100))
    Path(name := f"{words}.md").write_text("\n\n".join(blocks), "utf-8")
    return name


def twice(file: str, variables: dict[str, str]) -> str:
    command = [sys.executable, "-m", "sayonce", "publish", file, "--to", "blog", "--live"]
    env, seconds = os.environ | variables | {"SAYONCE_HOME": str(Path("home").resolve())}, []
    for _ in range(2):
        started = time.monotonic()
        subprocess.run(command, env=env, check=True, capture_output=True)
        seconds.append(f"{time.monotonic() - started:.1f}")
    return " / ".join(seconds)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        files = [write_post(*size) for size in SIZES]
        for kind in (*SERVERS, *FOLDERS):
            with start_blog(kind, Path(folder, kind)) as blog:
                blog.reset()
                set_targets(blog=blog.table)
                print(kind, *(twice(file, blog.variables) for file in files), sep="\t", flush=True)
        page = blog.posts()[0]
        for number in range(EARLIER_POSTS):
            text = (
                page["text"].replace(page["slug"], f"p{number}").replace(page["key"], f"{number}")
            )
            blog.put(f"posts/p{number}/index.html", text)
        print(f"site with {EARLIER_POSTS:,} posts", twice(write_post(600, 1), {}), sep="\t")


if __name__ == "__main__":
    main()
