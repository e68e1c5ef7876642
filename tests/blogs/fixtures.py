"""`blog` is an empty destination, and the target "blog" in sayonce.toml."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image

from blogs.folders import start_folder
from blogs.ghost import start_ghost
from blogs.wordpress import start_wordpress
from sayonce.publishing import publisher
from sayonce.publishing.destination import Destination

SERVERS = ("wordpress", "ghost")
FOLDERS = ("hugo", "jekyll", "site")
SHORT = """\
---
title: Keeping bees
description: On a roof.
tags: [bees]
cover: {file: images/cover.webp, alt: A hive}
---

Bees need water.

![A chart](images/figure-1.webp "Honey by month")
"""


def on(*kinds):
    return pytest.mark.parametrize("blog", kinds, indirect=True)


everywhere = on(*SERVERS, *FOLDERS)


def start_blog(kind, folder):
    server = {"wordpress": start_wordpress, "ghost": start_ghost}.get(kind)
    return server() if server else start_folder(kind, folder)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    """Starts a kind the first time that a file's tests ask for it."""
    blogs = {}
    with ExitStack() as stack:

        def start(kind):
            if kind not in blogs:
                blogs[kind] = stack.enter_context(start_blog(kind, tmp_path_factory.mktemp(kind)))
            return blogs[kind]

        yield start


@pytest.fixture
def blog(request, started, isolated, monkeypatch):
    """Retries do not wait."""
    monkeypatch.setattr(publisher, "RETRY_WAITS", (0, 0))
    monkeypatch.setattr(publisher, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(Destination, "lag", 0)
    blog = started(request.param)
    blog.reset()
    for name, value in blog.variables.items():
        monkeypatch.setenv(name, value)
    set_targets(blog=blog.table)
    return blog


def set_targets(**tables):
    lines = (
        f"targets.{name}.{key} = {json.dumps(value)}\n"
        for name, table in tables.items()
        for key, value in table.items()
    )
    Path("sayonce.toml").write_text("".join(lines), "utf-8")


def post_file(text=SHORT, name="post/post.md"):
    """With the images that the tests' posts show, and files that must never be published."""
    file = Path(name)
    (file.parent / "images").mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
    colours = {"images/cover.webp": "teal", "images/figure-1.webp": "gold", "cover.png": "plum"}
    for path, colour in (colours | {"images/unused.png": "red"}).items():
        Image.new("RGB", (140, 70) if "webp" in path else (24, 12), colour).save(file.parent / path)
    (file.parent / "plan.json").write_text("{}")
    return file


def awkward_file():
    return post_file(Path(__file__).with_name("awkward.md").read_text("utf-8"))


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new), "utf-8")


@pytest.fixture
def publish(sayonce):
    """Gives the receipt of a success at the target "blog"."""

    def run(article, *flags):
        (receipt,) = sayonce("publish", article, "--to", "blog", "--json", *flags).json["targets"]
        return receipt

    return run
