"""Whole `sayonce publish --live` commands and flow runs, each at one size and at ten times that.

It starts the destinations that the tests use, so run tests/install first.

    uv run python benchmarks/publishing.py [wordpress ghost hugo jekyll site flows]
"""

import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from PIL import Image

from scale import WORDS, Times, stored_job, titles

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from blogs.fixtures import FOLDERS, SERVERS, set_targets, start_blog
from sayonce.domain.entry import Entry
from sayonce.domain.moment import now
from sayonce.domain.revision import POST
from sayonce.store.entries import Entries
from sayonce.store.jobs import Jobs
from scripted import ScriptedServer
from served import Service

SIZES = ((2500, 4), (25_000, 40))  # words and images
EARLIER_POSTS = (100, 1000)


def post_files(name, words, images):
    draw, files, blocks = random.Random(name), {}, [f"---\ntitle: {name}\ntags: [bees]\n---"]
    for number in range(images):
        Image.effect_mandelbrot((1200, 672), (-2, -1, 1 + number, 1), 50).save("drawn.webp")
        files[f"{number}.webp"] = Path("drawn.webp").read_bytes()
        blocks.append(f'## Part {number}\n\n![A figure]({number}.webp "A caption")')
        blocks += (" ".join(draw.choices(WORDS, k=125)) for _ in range(words // images // 125))
    return files | {POST: "\n\n".join(blocks).encode()}


def write_post(name, words, images):
    Path(name).mkdir()
    for path, content in post_files(name, words, images).items():
        Path(name, path).write_bytes(content)
    return name


def copy_post(blog, post, numbers):
    """Straight into its database or folder, which is much quicker than publishing each."""
    names = {f"p{n}": title for n, title in enumerate(titles(numbers.stop)) if n in numbers}
    if (kind := blog.table["kind"]) == "wordpress":
        same = "post_date, post_date_gmt, post_content, post_excerpt, to_ping, pinged"
        statements = (
            f"INSERT INTO wp_posts (post_name, post_title, post_content_filtered, {same}) "
            f"SELECT '{slug}', '{title}', '', {same} FROM wp_posts WHERE ID = {post['id']};"
            for slug, title in names.items()
        )
        client = ["mariadb", "--no-defaults", f"--socket={blog.folder}/db.sock", "-uroot", "wp"]
        subprocess.run(client, input="".join(statements), text=True, check=True)
    elif kind == "ghost":
        same = "uuid, lexical, html, status, email_recipient_filter, created_at, published_at"
        with closing(sqlite3.connect(blog.folder / "ghost.db", timeout=60)) as database, database:
            database.executemany(
                f"INSERT INTO posts (id, slug, title, {same}) "
                f"SELECT lower(hex(randomblob(12))), ?, ?, {same} FROM posts WHERE id = ?",
                [(*name, post["id"]) for name in names.items()],
            )
    else:
        path, key = str(post["id"].relative_to(blog.path)), post.get("key") or post["publish_id"]
        for slug, title in names.items():
            text = post["text"].replace(key, slug).replace(post["title"], title)
            text = text.replace("bees", f"tag {len(title)}").replace(post["slug"], slug)
            blog.put(path.replace(post["slug"], slug), text)


def commands(times, kind):
    def publish(name, post):
        times.command(f"{kind}: {name}", env, "publish", post, "--to", "blog", "--live")

    with start_blog(kind, Path(kind).resolve()) as blog:
        env = os.environ | blog.variables | {"SAYONCE_HOME": str(Path("home").resolve())}
        blog.reset()
        set_targets(blog=blog.table)
        Times().command("", env, "publish", write_post("First", *SIZES[0]), "--to=blog", "--live")
        (first,) = blog.posts()
        for words, images in SIZES:
            publish("2,500 and 25,000 words", post := write_post(f"Of-{words}", words, images))
            publish("the same again", post)
        for fewer, earlier in zip((0, *EARLIER_POSTS), EARLIER_POSTS, strict=False):
            copy_post(blog, first, range(fewer, earlier))
            for name, links in (("among 100 and 1,000 posts", 0), ("with internal links", 3)):
                set_targets(blog=blog.table | {"links": links})
                publish(name, write_post(f"Among-{earlier}-{links}", *SIZES[0]))


def flows(times):
    """To WordPress, by Prefect's own record of each run."""

    def store(number, words, images):
        job = jobs.save(stored_job(number, f"Post {number}", f"Post {number}"))
        jobs.revisions(job.id).add(POST, post_files(job.title, words, images), "write", after=0)
        return job

    def run(name, flow, **parameters):
        deployment = service.api.get(f"deployments/name/{flow}/default")["id"]
        made = service.api.post(f"deployments/{deployment}/create_flow_run", parameters=parameters)
        service.api.settled(made["id"])
        times.note(f"{flow}: {name}", service.api.get(f"flow_runs/{made['id']}")["total_run_time"])

    with start_blog("wordpress", None) as blog, ScriptedServer() as model:
        blog.reset()
        set_targets(blog=blog.table | {"live": True})
        with Path("sayonce.toml").open("a") as settings:
            settings.write('calendar.cron = "0 0 29 2 *"')
        with Service(Path.cwd(), model, **blog.variables) as service:
            jobs = Jobs(Path(service.env["SAYONCE_HOME"]))
            for words, images in SIZES:
                article = store(words, words, images).id
                run("2,500 and 25,000 words", "publish-article", article=article, to=["blog"])
            for numbers in (range(2), range(2, 22)):
                written = [store(number, 500, 1) for number in numbers]
                with Entries(jobs.database).changing() as entries:
                    for job in written:
                        brief = job.brief.but(publish_to=("blog",), publish_at=now().isoformat())
                        entries[job.id] = Entry(
                            id=job.id, stage="written", brief=brief, article=job.id
                        )
                run("2 and 20 posts due", "run-calendar")
        assert len(blog.api("GET", "posts", per_page=100)) == 22


def main():
    times = Times()
    for name in sys.argv[1:] or (*SERVERS, *FOLDERS, "flows"):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            flows(times) if name == "flows" else commands(times, name)


if __name__ == "__main__":
    main()
