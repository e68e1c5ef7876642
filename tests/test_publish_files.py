"""What is read from a post, which post it is, and where it may go."""

import datetime
import gzip
import json
import sys
from pathlib import Path

import pytest
from alembic.command import upgrade
from alembic.config import Config
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it.tree import SyntaxTreeNode
from sqlalchemy import MetaData

from blogs.fixtures import SHORT, edit, on, post_file, set_targets
from machines import open_jobs
from sayonce.delivery import deliver, open_parcel
from sayonce.domain.moment import read_moment
from sayonce.publishing.formats.markdown import Markdown
from sayonce.publishing.release import Wish
from sayonce.rendering.html import anchor_headings
from sayonce.settings import load_settings
from sayonce.store.database import MIGRATIONS
from sayonce.text.markdown import dialect
from scripted import Response
from sites import Site, redirect

OTHER = "---\ntitle: Keeping bees\n---\n\nSomebody else wrote this one, about smoke.\n"
TOML = """+++
title = "Keeping bees"
description = "On a roof."
tags = ["bees"]
featured_image = "images/cover.webp"
featured_image_alt = "A hive"
+++"""


@on("hugo")
def test_an_article_goes_out_as_edited_and_the_revision_is_named(blog, write, sayonce):
    written = write("--keywords", "bees, roofs")
    edit(written.folder / "index.md", "\n## ", "\nA line of my own.\n\n## ")
    (written.folder / "research.json").write_text("{}")

    outcome = sayonce("publish", written.json["id"], "--to", "blog")
    assert "revision 2" in outcome.err
    (post,) = blog.posts()
    assert "A line of my own." in post["text"]
    assert post["tags"] == ["bees", "roofs"]
    assert {file.suffix for file in post["id"].parent.iterdir()} <= {".md", ".png", ".webp"}
    for name in (written.folder, written.folder / "index.md"):
        again = sayonce("publish", name, "--to", "blog", "--json").json
        assert (again["revision"], again["targets"][0]["action"]) == (2, "unchanged")


@on("hugo")
def test_write_publishes_nothing_and_publish_takes_the_briefs_targets(blog, write, sayonce):
    Path("brief.yaml").write_text("publish_to: blog\npublish_at: 2035-01-15 09:00")
    written = write("--brief", "brief.yaml")
    assert f"`sayonce publish {written.json['id']}`" in written.err
    assert blog.posts() == []
    assert sayonce("publish", written.json["id"]).code == 0
    (post,) = blog.posts()
    assert (post["status"], post["date"]) == ("draft", read_moment("2035-01-15 14:00 UTC"))


@on("hugo")
def test_machines_that_share_a_database_update_one_post(blog, move_to, write, publish):
    for machine in ("one", "two"):
        move_to(machine)
        set_targets(blog=blog.table)
    second = write().json["id"]
    move_to("one")
    first = write().json["id"]
    assert [publish(each)["action"] for each in (first, second)] == ["created", "created"]
    move_to("two")
    assert [publish(each)["action"] for each in (first, second)] == ["unchanged", "unchanged"]
    assert len({post["slug"] for post in blog.posts()}) == 2


@on("hugo")
def test_a_file_stays_one_post_when_it_is_retitled_moved_or_rewritten(blog, publish):
    publish(file := post_file())
    edit(file, "Keeping bees", "Bees up high")
    assert publish(file)["action"] == "updated"
    file = file.rename(file.with_name("moved.md"))
    assert publish(file)["action"] == "unchanged"
    file.write_text(OTHER.replace("Keeping bees", "Bees up high"))
    assert publish(file)["action"] == "updated"
    assert [post["slug"] for post in blog.posts()] == ["keeping-bees"]
    assert blog.images() == []


@on("hugo")
def test_another_text_in_the_same_file_or_with_the_same_slug_is_another_post(
    blog, publish, sayonce
):
    publish(file := post_file())
    twin = post_file(SHORT.replace("water", "shade"), "twin/post.md")
    assert "Another post has the slug" in sayonce("publish", twin, "--to", "blog").error
    file.write_text(OTHER.replace("Keeping bees", "Lighting a smoker"))
    assert publish(file)["action"] == "created"
    assert ["need water" in post["text"] for post in blog.posts()] == [True, False]


@on("hugo")
def test_next_months_post_in_last_months_file_replaces_nothing(blog, publish, sayonce):
    publish(file := post_file(), "--live")
    file.write_text(SHORT.replace("Keeping bees", "Keeping wasps").replace("Bees", "Wasps"))
    for _ in range(2):
        assert "under another name" in sayonce("publish", file, "--to", "blog").error
    edit(file, "tags:", "publish_id: wasps\ntags:")
    publish(file)
    assert [post["status"] for post in blog.posts()] == ["live", "draft"]


@on("hugo")
def test_a_jekyll_post_keeps_its_name_and_loses_its_comments(blog, publish):
    text = (
        "---\ntitle: Hello\ncategories: jekyll update\n---\nOne<!-- ask *Bob* --> `<!-- a -->`.\n"
        "<!--more-->\n\n<!--\nA note\n\nof two parts\n-->\n\n<!-- too --> Two.\n\n"
        "- <!-- A third\n\n  note --> Three\n  *four*.\n"
    )
    publish(post_file(text, "old/2020-03-04-welcome-here.markdown"), "--live")
    (post,) = blog.posts()
    assert (post["slug"], post["categories"]) == ("welcome-here", ["jekyll", "update"])
    assert post["date"].date() == datetime.date(2020, 3, 4)
    shown = post["text"].rpartition("---")[2].split()
    assert " ".join(shown) == "One `<!-- a -->`. Two. - Three *four*."


@on("hugo")
def test_a_flow_that_names_no_time_keeps_a_schedule(blog, publish):
    publish(file := post_file(), "--at", "2035-01-15")
    set_targets(blog=blog.table | {"live": True})
    jobs, wish = open_jobs(), Wish(live=True, attended=False)
    post = open_parcel(jobs, str(file), load_settings(), wish).post
    assert deliver(jobs, post, "blog", load_settings(), wish).status == "scheduled"


@on("hugo", "site")
def test_a_flow_holds_back_a_doubtful_text_only_if_the_live_post_lacks_it(blog, publish):
    def by_a_flow():
        jobs, wish = open_jobs(), Wish(live=True, attended=False, held="it needs review")
        post = open_parcel(jobs, str(file), load_settings(), wish).post
        return deliver(jobs, post, "blog", load_settings(), wish)

    publish(file := post_file(), "--live")
    assert (by_a_flow().action, by_a_flow().status) == ("unchanged", "live")
    edit(file, "water", "shade")
    assert "needs review" in by_a_flow().error
    assert "water" in blog.posts()[0]["text"]


@on("hugo")
def test_a_publish_id_finds_the_post_without_the_database(blog, publish, sayonce, monkeypatch):
    def forget(name):
        monkeypatch.setenv("SAYONCE_HOME", str(Path(name).resolve()))

    key = sayonce("publish", file := post_file(), "--to", "blog", "--json").json["id"]
    forget("second")
    assert f"`publish_id: {key}`" in sayonce("publish", file, "--to", "blog").error
    edit(file, "tags:", f"publish_id: {key}\ntags:")
    assert publish(file)["action"] == "unchanged"

    forget("third")
    edit(file, "water", "shade")
    assert "another database" in sayonce("publish", file, "--to", "blog").err
    assert publish(file, "--force")["uploads"] == []
    assert len(blog.posts()) == 1


@on("hugo")
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: (TOML + text.rpartition("---")[2]).encode(),
        lambda text: text.replace("tags: [bees]", "Keywords: bees").encode(),
        lambda text: text.replace("description:", "summary:").replace("{file", "{image").encode(),
        lambda text: text.replace("Bees need", "# Keeping bees\n\nBees need").encode(),
        lambda text: text.replace("(images/", "(./images/../images/").encode(),
    ],
)
def test_a_file_as_people_save_it_is_the_same_post(blog, publish, saved):
    publish(file := post_file())
    file.write_bytes(saved(SHORT))
    assert publish(file)["action"] == "unchanged"


@on("site")
@pytest.mark.parametrize("place", ["images/figure-1.webp", "images/cover.webp"])
@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../private.png", "outside"),
        ("images/../../private.png", "outside"),
        ("{here}/private.png", "outside"),
        ("link.png", "outside"),
        ("plan.json", "no whole"),
        ("absent.png", "not in its folder"),
    ],
)
def test_only_images_in_the_posts_folder_are_published(blog, sayonce, place, path, cause):
    file = post_file(SHORT.replace(place, path.format(here=Path.cwd())))
    (file.parent / "cover.png").rename("private.png")
    (file.parent / "link.png").symlink_to(Path("private.png").resolve())
    assert cause in sayonce("publish", file, "--to", "blog").error
    assert not blog.path.exists()


@on("site")
@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("No title.", [], "has no title"),
        ("# A title alone", [], "no text"),
        ("+++\ntitle = x\n+++\nText.", [], "not valid TOML"),
        ("---\ntitle: SEO: a guide\n---\nText.", [], "not valid YAML"),
        ("---\ntitle: x\ndate: 01/02/2030\n---\nText.", [], "is not a time"),
        ("---\ntitle: x\npublish_id: ../up\n---\nText.", [], "publish_id"),
        (SHORT, ["--at", "tomorrow"], "is not a time"),
        (SHORT, ["--at", "14. marraskuuta 2035"], "is not a time"),
        (SHORT, ["--at", "04/05/2035"], "write 2035-04-05 or 2035-05-04"),
        (SHORT, ["--at", "2035-01-01 09:00 CST"], "unclear zone"),
        (SHORT, ["--at", "2035-03-11 02:30"], "skip or repeat"),
        (SHORT, ["--at", "2035-11-04 01:30"], "skip or repeat"),
        (SHORT, ["--at", "2035-01-01 09:00 Mars/Olympus"], "not a time zone"),
        (SHORT, ["--to", "blgo"], "did you mean 'blog'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(blog, sayonce, text, flags, cause):
    assert cause in sayonce("publish", post_file(text), "--to", "blog", *flags).error
    assert not blog.path.exists()


@pytest.mark.parametrize(
    "typed",
    [
        "2030-05-17 19:00 Europe/Berlin",
        "2030-05-17T17:00:00.000Z",
        "2030-05-17 19:00:00 +0200",
        "2030/5/17 1:00 pm America/New_York",
        "2030-05-17 America/Chicago",
        "May 17th, 2030 5:00 PM UTC",
        "17 May 2030, 17:00Z",
        "17.05.2030 12:00-05:00",
        "17. Mai 2030 um 19:00 Uhr (GMT+2)",
    ],
)
def test_times_as_people_type_them(typed):
    assert read_moment(typed) == datetime.datetime(2030, 5, 17, 17, tzinfo=datetime.UTC)


def test_a_time_is_never_taken_in_this_machines_zone(sayonce):
    set_targets(blog={"kind": "site", "path": "public", "url": "https://example.com"})
    refused = sayonce("publish", post_file(), "--to", "blog", "--at", "2035-01-15 09:00")
    assert "no time zone" in refused.error


@on("hugo")
def test_a_failing_target_holds_up_no_other(blog, sayonce):
    set_targets(first={"kind": "hugo", "path": "nowhere"}, odd={"kind": "hugp"}, blog=blog.table)
    outcome = sayonce("publish", post_file(), "--to", "first,odd", "--to", "blog", "--json")
    first, odd, good = json.loads(outcome.out)["targets"]
    assert (outcome.code, good["action"]) == (2, "created")
    assert "has no hugo.toml" in first["error"]
    assert "did you mean 'hugo'" in odd["error"]
    assert not Path("nowhere").exists()


def web_target(kind, url, monkeypatch):
    monkeypatch.setenv("BLOG_SECRET", "ab12:" + "cd" * 32)
    login = {"user": "me", "password_env": "BLOG_SECRET"}
    named = {"key_env": "BLOG_SECRET"} if kind == "ghost" else login
    set_targets(blog={"kind": kind, "url": url} | named)


@pytest.mark.parametrize("kind", ["wordpress", "ghost"])
def test_credentials_follow_no_redirect_and_pass_no_proxy(sayonce, monkeypatch, kind):
    with Site() as elsewhere:
        moved = redirect(f"{elsewhere.url}/")
        monkeypatch.setenv("http_proxy", elsewhere.url)
        monkeypatch.setenv("no_proxy", "")
        with Site({"/": moved, "/ghost/api/admin/posts/": moved}) as site:
            web_target(kind, site.url, monkeypatch)
            assert "redirects to" in sayonce("publish", post_file(), "--to", "blog").error
    assert (len(site.visits), elsewhere.visits) == (1, [])


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("http://blog.invalid", "use https"),
        ("http://127.0.0.1.blog.invalid", "use https"),
        ("https://me:hunter2@blog.invalid", "no password"),
        ("blog.invalid", "as in https://"),
    ],
)
def test_an_address_that_would_expose_credentials_is_refused(sayonce, monkeypatch, url, cause):
    monkeypatch.setattr("httpx.Client.send", lambda *_, **__: pytest.fail("A request was made."))
    web_target("wordpress", url, monkeypatch)
    error = sayonce("publish", post_file(), "--to", "blog").error
    assert cause in error
    assert "hunter2" not in error


@pytest.mark.parametrize("reply", ["<html>A home page</html>", {"another": "program"}])
def test_a_site_of_another_kind_fails_cleanly(sayonce, monkeypatch, reply):
    with Site({"/": reply}) as site:
        web_target("wordpress", site.url, monkeypatch)
        assert "target" in sayonce("publish", post_file(), "--to", "blog").error


def test_another_package_can_add_a_kind(sayonce, monkeypatch, tmp_path):
    """With the example in the docs."""
    page = (Path(__file__).parents[1] / "docs/destinations.md").read_text("utf-8")
    (tmp_path / "my_package.py").write_text(page.split("```python\n")[1].split("```")[0])
    (about := tmp_path / "my_package-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[sayonce.destinations]\nnotes = my_package:Notes\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_package", raising=False)
    set_targets(blog={"kind": "notes", "path": "notes"})

    file = post_file()
    assert "created, live" in sayonce("publish", file, "--to", "blog", "--live").out
    (saved,) = Path("notes").glob("*.json")
    edit(saved, "water", "a pond")
    assert "+<p>Bees need a pond.</p>" in sayonce("publish", file, "--to", "blog").out


def urlset(*addresses, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


@on("hugo")
def test_links_from_a_sitemap_go_only_to_pages_that_exist(blog, publish):
    text = (
        "# Composting indoors\n\n## Build a worm bin\n\n> You can build a worm bin.\n\n"
        "Run `build a worm bin`, or [build a worm bin](https://example.com).\n\n"
        "You can build a worm bin from two boxes.\n\nAgain, build a worm bin soon.\n\n"
        "Feeding red worms takes a minute a day.\n\nWorm tea recipes vary widely.\n\n"
        "Fruit flies come if scraps lie uncovered.\n"
    )
    with Site() as site, Site({"/fruit-flies/": "A page"}) as elsewhere:
        paths = ("/how-to-build-a-worm-bin/", "/feeding-red-worms/", "/tag/worm-tea-recipes/")
        listed = urlset(*(site.url + path for path in paths), f"{elsewhere.url}/fruit-flies/")
        site.pages = dict.fromkeys(paths, "A page") | {
            "/sitemap.xml": urlset(f"{site.url}/posts.gz", root="sitemapindex", entry="sitemap"),
            "/posts.gz": gzip.compress(listed.encode()),
            "/feeding-red-worms/": Response(404, "Gone"),
        }
        set_targets(blog=blog.table | {"sitemap": f"{site.url}/sitemap.xml"})
        publish(post_file(text))
    link = f"[build a worm bin]({site.url}/how-to-build-a-worm-bin/)"
    (post,) = blog.posts()
    assert post["text"].count(site.url) == post["text"].count(link) == 1
    assert post["text"].replace(link, "build a worm bin").endswith(text.partition("\n\n")[2])
    assert elsewhere.visits == []


def test_a_database_of_the_first_release_opens_whole(database, write, sayonce):
    written = write().json
    with open_jobs().database.engine.begin() as connection:
        (newest := MetaData()).reflect(connection)
        rows = {
            name: connection.execute(t.select()).mappings().all()
            for name, t in newest.tables.items()
        }
        newest.drop_all(connection)
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        upgrade(config, "0001")
        (first := MetaData()).reflect(connection)
        for name, table in first.tables.items():
            for row in rows[name] * (name != "alembic_version"):
                connection.execute(table.insert(), {c.name: row[c.name] for c in table.columns})
    set_targets(blog={"kind": "site", "path": "public", "url": "https://example.com"})
    assert "created" in sayonce("publish", written["id"], "--to", "blog").out
    assert sayonce("show", written["id"], "--json").json["words"] == written["words"]


_PIECES = [*"ab1 .!#>-+=:|&<_$(){}~\n", "\n\n", "\n- ", "\n1. ", "\n> ", "\n## ", "  \n", "&amp;"]
_PIECES += ["\\*", "\\[", "\\\\", " *a* ", " **b** ", "`c`", " [d](/e) ", " ![f](g.png) ", "[^1]"]


def parsed(text):
    tokens = dialect().disable("front_matter").parse(text)
    list(anchor_headings(tokens))
    return tokens


def seen(tokens):
    parser = dialect()
    html = parser.renderer.render(tokens, parser.options, {})
    return "".join(html.replace("<p>", "").replace("</p>", "").split())


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(_PIECES), max_size=25).map("".join))
def test_markdown_that_is_written_again_reads_the_same(text):
    tokens = parsed(f"{text}\n\n[^1]: A note.")
    assert seen(parsed(Markdown(SyntaxTreeNode(tokens)).document())) == seen(tokens)
