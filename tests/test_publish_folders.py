"""Git for Hugo and Jekyll, and the pages of a site of our own."""

import datetime
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from blogs.fixtures import FOLDERS, SHORT, awkward_file, edit, on, post_file, set_targets
from blogs.reading import Reading
from programs import axe_violations, browser_page, require


def git(folder, *arguments):
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.fixture
def remote(blog, tmp_path, monkeypatch):
    """The site lies in a folder of its repository, whose bare remote this is."""
    require("git")
    (tmp_path / "config").write_text("[user]\nname = Test\nemail = test@example.com\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    work, bare = tmp_path / "work", tmp_path / "remote"
    git(tmp_path, "init", "--bare", "--initial-branch", "main", bare)
    git(tmp_path, "clone", bare, work)
    monkeypatch.setattr(blog, "path", work / "site")
    blog.reset()
    blog.put("notes.txt", "Mine.")
    git(work, "add", ".")
    git(work, "commit", "-m", "Begin")
    git(work, "push", "-u", "origin", "HEAD:main")
    set_targets(blog=blog.table | {"path": str(blog.path), "push": True})
    return bare


@on("hugo", "jekyll")
def test_git_takes_only_our_files(blog, remote, publish):
    blog.put("notes.txt", "Changed.")
    blog.put("staged.txt", "Staged.")
    git(blog.path, "add", "staged.txt")
    publish(file := post_file())
    (first,) = blog.path.rglob("figure-1-*")
    first.with_name("mine.txt").write_text("Beside ours.")
    Image.new("RGB", (9, 9)).save(file.parent / "images/figure-1.webp")
    publish(file, "--live")
    publish(file)

    assert git(remote, "log", "--format=%s") == [
        "Publish keeping-bees",
        "Draft keeping-bees",
        "Begin",
    ]
    changed = git(remote, "diff", "--name-only", "main~2", "main")
    assert sorted(Path(name).suffix for name in changed) == [".md", ".webp", ".webp"]
    assert not first.exists()
    assert [line[:2] for line in git(blog.path, "status", "--porcelain")] == [" M", "A ", "??"]


@on("hugo")
def test_a_push_never_takes_the_users_own_commits_along(blog, remote, publish, sayonce):
    git(blog.path, "commit", "--allow-empty", "-m", "Not ready")
    file = post_file()
    assert "Not ready" in sayonce("publish", file, "--to", "blog").error
    assert git(remote, "log", "--format=%s") == ["Begin"]
    git(blog.path, "push", "origin", "HEAD~:main")
    publish(file)
    assert git(remote, "log", "--format=%s") == ["Draft keeping-bees", "Not ready", "Begin"]


@on("hugo", "jekyll")
def test_the_generator_builds_no_draft_and_no_scheduled_post(blog, publish):
    publish(post_file())
    publish(post_file("# Later\n\nSoon.", "later/post.md"), "--at", "2035-01-15")
    blog.build()
    assert not list(blog.served.glob("posts/*/index.html"))


@on("jekyll")
def test_a_theme_without_covers_can_have_it_in_the_text(blog, publish):
    set_targets(blog=blog.table | {"cover_in_text": True, "front_matter.author": "The editors"})
    publish(post_file(), "--live")
    (post,) = blog.posts()
    page = Reading(blog.page(post))
    assert list(page.images) == ["A hive", "A chart"]
    assert page.meta("author") == ["The editors"]


@pytest.mark.parametrize(
    ("blog", "setting", "flags"),
    [
        ("hugo", "buildDrafts = true", []),
        ("hugo", "buildFuture = true", ["--at", "2035-01-15"]),
        ("jekyll", "future: true", ["--at", "2035-01-15"]),
    ],
    indirect=["blog"],
)
def test_a_site_that_would_show_a_hidden_post_is_refused(blog, sayonce, setting, flags):
    name, text = next(iter(blog.skeleton().items()))
    blog.put(name, f"{text}{setting}\n")
    assert "at once" in sayonce("publish", post_file(), "--to", "blog", *flags).error
    assert blog.posts() == blog.images() == []


@on("hugo")
def test_every_layer_of_the_configuration_counts_and_no_nested_setting(blog, sayonce, publish):
    blog.put("config/_default/hugo.yaml", "params:\n  buildDrafts: true\n  timeZone: Asia/Tokyo")
    assert publish(post_file(), "--at", "2035-01-15 09:00")["date"].endswith("09:00:00-05:00")
    publish(post_file("# A draft\n\nNot yet.", "draft/post.md"))
    blog.put("config/production/hugo.json", '{"builddrafts": true}')
    blog.build()
    assert (blog.served / "posts/a-draft").exists()
    refused = sayonce("publish", post_file("# Another\n\nNor this.", "b/post.md"), "--to", "blog")
    assert "hugo.json sets buildDrafts" in refused.error


WORM_BIN = "# Composting indoors\n\nYou can build a worm bin from two boxes."


@pytest.mark.parametrize(
    ("blog", "name", "field"),
    [
        ("hugo", "content/posts/bin.md", "Draft: true"),
        ("hugo", "content/posts/bin.md", "pubdate: 2099-01-01"),
        ("hugo", "content/posts/bin.md", "date: Thu Jan  1 09:00:00 2099"),
        ("jekyll", "_posts/2099-01-01-bin.md", ""),
    ],
    indirect=["blog"],
)
def test_a_post_that_is_not_built_gets_no_link(blog, publish, name, field):
    blog.put(name, f"---\ntitle: How to build a worm bin\n{field}\n---\nTheirs.")
    set_targets(blog=blog.table | {"links": 1})
    assert publish(post_file(WORM_BIN), "--live")["links"] == []


@on("hugo")
def test_a_zone_that_only_the_generator_knows_stops_nothing(blog, publish):
    blog.put("hugo.toml", 'timeZone = "Local"')
    blog.put("content/posts/bin.md", "---\ntitle: Build a worm bin\ndate: 2020-01-01\n---\nA.")
    set_targets(blog=blog.table | {"links": 1})
    assert len(publish(post_file(WORM_BIN))["links"]) == 1


@on("hugo")
def test_a_link_holds_where_each_language_has_its_content_folder(blog, publish):
    blog.put("config/_default/languages.toml", 'en.contentDir = "content/en"')
    blog.put("config/_default/hugo.yaml", "")
    blog.put("content/en/posts/bin.md", "---\ntitle: How to build a worm bin\nslug: bin\n---\nA.")
    set_targets(blog=blog.table | {"links": 1, "section": "content/en/posts"})
    publish(post_file(WORM_BIN), "--live")
    assert Reading(blog.page(blog.posts()[1])).link("build a worm bin") == "/blog/posts/bin/"


@on("site")
def test_a_control_character_in_a_field_does_not_break_the_feed(blog, publish):
    publish(post_file('---\ntitle: "In C:\\bin"\ntags: ["\\a b"]\n---\nText.'), "--live")
    assert listed(blog)[0] == ["In C: in"]


@on("jekyll")
def test_a_scheduled_post_is_not_pushed_on_githubs_default(blog, remote, sayonce):
    refused = sayonce("publish", post_file(), "--to", "blog", "--at", "2035-01-15")
    assert "`future: false`" in refused.error


@on("hugo")
def test_a_folder_of_the_users_pages_holds_its_slug(blog, sayonce):
    blog.put("content/posts/keeping-bees/mine.md", "---\ntitle: Mine\n---\n")
    assert "Another post has" in sayonce("publish", post_file(), "--to", "blog").error


@on("hugo")
def test_two_sections_of_one_site_are_two_targets(blog, publish):
    publish(file := post_file())
    set_targets(blog=blog.table | {"section": "content/notes"})
    assert publish(file, "--live")["action"] == "created"
    assert [post["status"] for post in blog.posts()] == ["live", "draft"]


@on("hugo")
def test_a_comment_in_the_front_matter_is_an_edit(blog, publish, sayonce):
    publish(file := post_file())
    blog.replace(blog.posts()[0], "tags:", "# Ask Bob\ntags:")
    assert "+# Ask Bob" in sayonce("publish", file, "--to", "blog").out


@on("site")
def test_force_spares_a_post_that_has_taken_a_deleted_ones_place(blog, publish, sayonce):
    publish(file := post_file(), "--live")
    shutil.rmtree(blog.path / "posts")
    publish(post_file("# Keeping bees\n\nAnother text.", "other/post.md"), "--live")
    assert "Another post has" in sayonce("publish", file, "--to", "blog", "--force").error


@on("site")
def test_the_same_command_releases_a_post_whose_time_has_come(blog, publish, monkeypatch):
    publish(file := post_file(), "--at", "2035-01-15 09:00")
    for module in ("destination", "release", "kinds.site"):
        later = datetime.datetime(2036, 1, 1, tzinfo=datetime.UTC)
        monkeypatch.setattr(f"sayonce.publishing.{module}.now", lambda later=later: later)
    receipt = publish(file, "--at", "2035-01-15 09:00")
    assert (receipt["status"], receipt["address"]) == ("live", f"{blog.url}/posts/keeping-bees/")


@on(*FOLDERS)
def test_an_image_that_a_person_replaced_is_an_edit(blog, publish, sayonce):
    publish(file := post_file())
    (figure,) = blog.path.rglob("figure-1-*")
    figure.write_bytes(b"Theirs")
    assert f"+{figure.name}" in sayonce("publish", file, "--to", "blog").out
    assert figure.read_bytes() == b"Theirs"
    assert publish(file, "--force")["uploads"] == [figure.name]


def listed(blog):
    """The titles on the index and in the feed, and the paths in the sitemap."""
    index = Reading((blog.path / "index.html").read_text("utf-8"))
    feed, sitemap = (ElementTree.parse(blog.path / name) for name in ("feed.xml", "sitemap.xml"))
    titles = [heading.text_content() for heading in index.page.xpath("//h2")]
    assert [title.text for title in feed.findall("{*}entry/{*}title")] == titles
    paths = [address.text.removeprefix(f"{blog.url}/") for address in sitemap.findall(".//{*}loc")]
    assert all((blog.path / path / "index.html").is_file() for path in paths)
    return titles, paths


@on("site")
def test_the_lists_hold_the_live_posts_the_newest_first(blog, publish):
    publish(post_file("---\ntitle: Secret\ntags: [hush]\n---\nA draft.", "draft/post.md"))
    old = post_file(
        "---\ntitle: A <b> & co\ndate: 2020-01-01\ntags: [C++, C#]\n---\nOld.", "a/a.md"
    )
    publish(old, "--live")
    publish(post_file(), "--live")
    tags = ["tags/bees/", "tags/c-plus-plus/", "tags/c-sharp/"]
    posts = ["posts/keeping-bees/", "posts/a-b-co/"]
    assert listed(blog) == (["Keeping bees", "A <b> & co"], ["", *posts, *tags])

    edit(old, ", C#", "")
    publish(old)
    assert sorted(folder.name for folder in (blog.path / "tags").iterdir()) == [
        "bees",
        "c-plus-plus",
    ]
    assert "A &lt;b&gt; &amp; co" in (blog.path / "tags/c-plus-plus/index.html").read_text("utf-8")


@on("site")
def test_a_scheduled_post_comes_out_with_the_next_publishing_and_keeps_its_edits(
    blog, publish, monkeypatch
):
    publish(post_file(), "--at", "2035-01-15 09:00")
    blog.replace(blog.posts()[0], "need water", "need a pond")
    assert listed(blog)[0] == []

    later = datetime.datetime(2035, 1, 15, 14, tzinfo=datetime.UTC)
    monkeypatch.setattr("sayonce.publishing.kinds.site.now", lambda: later)
    publish(post_file("# Another\n\nA draft.", "other/post.md"))
    assert listed(blog)[0] == ["Keeping bees"]
    page = (blog.path / "posts/keeping-bees/index.html").read_text("utf-8")
    assert ("need a pond" in page, "noindex" in page) == (True, False)


@on("site")
def test_a_folder_that_holds_another_site_is_refused(blog, sayonce):
    blog.put("index.html", "<h1>Mine</h1>")
    assert "not made by sayonce" in sayonce("publish", post_file(SHORT), "--to", "blog").error
    assert [file.name for file in blog.path.iterdir()] == ["index.html"]


@on("site")
def test_our_pages_load_whole_and_have_no_axe_violations(blog, publish):
    set_targets(blog=blog.table | {"title": "Roof <notes>", "description": "Bees & worms."})
    publish(awkward_file(), "--live")
    publish(
        post_file("---\ntitle: نحل\nlang: ar\n---\nالنحل يحتاج إلى الماء.", "ar/a.md"), "--live"
    )
    with browser_page() as page:
        page.on("response", lambda response: response.ok or failed.append(response.url))
        failed = []
        for width, scheme in ((1280, "light"), (360, "dark")):
            page.set_viewport_size({"width": width, "height": 3000})
            page.emulate_media(color_scheme=scheme)
            for path in listed(blog)[1][:4]:
                page.goto(f"{blog.url}/{path}")
                assert axe_violations(page) == []
                assert page.evaluate("document.documentElement.scrollWidth") == width
    assert failed == []
