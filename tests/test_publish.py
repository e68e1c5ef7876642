"""Publishing, on real WordPress, Ghost, Hugo and Jekyll, and on a site of our own."""

import datetime
import io
import json
import os
import signal
import ssl
import subprocess
from html import unescape
from itertools import count
from pathlib import Path
from urllib.parse import unquote

import httpx
import pytest
from PIL import Image

from blogs.fixtures import (
    FOLDERS,
    SERVERS,
    SHORT,
    awkward_file,
    edit,
    everywhere,
    on,
    post_file,
    set_targets,
)
from blogs.reading import Reading, plain
from blogs.relay import Relay
from machines import command
from programs import require
from sayonce.publishing import publisher
from sayonce.publishing.destination import Destination
from sayonce.publishing.post import marker_for
from sayonce.text.files import split_front_matter
from served import PATIENCE, eventually

TAGS = {"R&D", "C++", "C#", "C", "no", "3.10", "🐝 bees", "a, b", "one", "two", "100%ab"}


def utc(text):
    return datetime.datetime.fromisoformat(f"{text}Z")


def colour_at(address):
    image = Image.open(io.BytesIO(httpx.get(address).raise_for_status().content))
    red, _, blue = image.convert("RGB").getpixel((5, 5))
    return "teal" if red < 50 else "gold" if blue < 50 else "plum"


def failure(outcome):
    assert outcome.code == 2
    return outcome.err.splitlines()[-1]


@everywhere
def test_an_awkward_article_reads_back_whole(blog, publish):
    file = awkward_file()
    fields, body = split_front_matter(file.read_text("utf-8"), file)
    assert publish(file, "--live")["status"] == "live"

    (post,) = blog.posts()
    assert (post["title"], post["slug"]) == (fields["title"], "rd-in-cpp")
    html = blog.page(post)
    page, source = Reading(html, post["url"]), Reading.of_markdown(body)
    assert source.text in page.text
    assert (page.code, page.rows, page.notes) == (source.code, source.rows, source.notes)
    for path in ("//h2", "//h3", "//li/ul/li", "//ol[@start=3]/li", "//em", "//strong", "//code"):
        assert set(source.texts(path)) <= set(page.texts(path))
    assert page.texts("//s | //del") == ["struck"]
    assert source.texts("//blockquote") == page.texts("//blockquote")
    assert unquote(page.link("a link")) == "https://example.com/a_(b)?x=1&y=2"
    assert page.page.xpath("//h2[@id=$id]", id=unquote(page.link("the table")).rpartition("#")[2])
    assert not page.page.xpath(
        "//*[@onclick='alert(1)'] | //script[contains(., 'alert(1)') and not(@type)]"
    )

    alt = 'A "chart" of R&D <costs>, {{< x >}} [gallery] \\ ticks'
    assert colour_at(page.images[alt]) == "gold"
    assert colour_at(page.images["a small mark"]) == "plum"
    (caption,) = source.page.xpath("//img/@title")
    assert plain(caption) in page.texts("//figure[img]/figcaption")
    assert len(blog.images()) == 3
    assert publish(file)["action"] == "unchanged"


@on("wordpress")
@pytest.mark.parametrize("user", ["editor", "author"])
def test_wordpress_gets_the_fields_and_only_its_own_blocks(blog, publish, monkeypatch, user):
    blog.api("POST", "categories", {"name": "Field Notes"})
    set_targets(blog=blog.table | {"user": user})
    monkeypatch.setenv("BLOG_SECRET", blog.passwords[user])
    publish(file := awkward_file(), "--live")

    (post,) = blog.api("GET", "posts", context="edit")
    assert unescape(post["excerpt"]["raw"]).startswith("SEO: why {{ name }} & <i>tags</i>")
    assert {unescape(tag["name"]) for tag in blog.api("GET", "tags", per_page=99)} == TAGS
    assert [c["name"] for c in blog.api("GET", "categories", post=post["id"])] == ["Field Notes"]
    cover = blog.api("GET", f"media/{post['featured_media']}")
    assert unescape(cover["alt_text"]) == 'A "hive" & its <roof>, 50%ab [wide]'
    assert (
        httpx.get(cover["source_url"]).content == (file.parent / "images/cover.webp").read_bytes()
    )
    assert blog.invalid_blocks(post["id"]) == []


@on("ghost")
def test_ghost_gets_the_fields_and_paragraphs_that_its_editor_can_change(blog, publish):
    publish(awkward_file(), "--live")
    (post,) = blog.posts()
    page = Reading(blog.page(post))
    assert page.meta("description") == [post["custom_excerpt"]]
    assert post["custom_excerpt"].startswith("SEO: why {{ name }} & <i>tags</i>")
    assert {tag["name"] for tag in post["tags"]} == TAGS | {"Field notes"}
    assert post["primary_tag"]["name"] == "Field notes"
    assert colour_at(post["feature_image"]) == "teal"
    assert post["feature_image_alt"] == 'A "hive" & its <roof>, 50%ab [wide]'
    assert colour_at(page.meta("og:image")[0]) == "plum"
    kinds = [block["type"] for block in json.loads(post["text"])["root"]["children"]]
    assert (kinds[0], kinds.count("html")) == ("paragraph", 5)


@on(*FOLDERS)
def test_a_folder_gets_the_fields_and_no_other_file(blog, publish):
    publish(awkward_file(), "--live")
    (post,) = blog.posts()
    assert post["description"].startswith("SEO: why {{ name }} & <i>tags</i>")
    assert {*post["tags"], *post.get("categories", ())} == TAGS | {"Field notes"}
    assert colour_at(Reading(blog.page(post)).meta("og:image")[0]) == "plum"
    assert not [file for file in blog.path.rglob("*") if file.stem.startswith(("plan", "unused"))]


@everywhere
def test_a_draft_goes_live_is_updated_in_place_and_stays_live(blog, publish):
    file = post_file()
    created = publish(file)
    assert (created["action"], len(created["uploads"])) == ("created", 2)
    assert [post["status"] for post in blog.posts()] == ["draft"]
    assert publish(file, "--live")["status"] == "live"
    (before,) = blog.posts()

    edit(file, "Bees need water.", "Bees need shade.")
    publish(file)
    edit(file, "title: Keeping bees", "title: Hives up high\nslug: hives")
    edit(file, "A hive", "Two hives")
    updated = publish(file)
    assert (updated["action"], updated["uploads"]) == ("updated", [])
    assert "keeps its date" in publish(file, "--at", "2099-01-01")["notes"][0]
    (post,) = blog.posts()
    assert (post["status"], post["slug"], post["date"]) == ("live", "hives", before["date"])
    assert "Bees need shade." in blog.page(post)
    assert len(blog.images()) == 2


@everywhere
def test_a_schedule_is_right_across_time_zones(blog, publish, sayonce):
    def state():
        (post,) = blog.posts()
        return post["status"], post["date"]

    file = post_file()
    past = sayonce("publish", file, "--to", "blog", "--at", "2020-01-15 09:00")
    assert "has passed" in past.error
    assert blog.posts() == blog.images() == []

    publish(file, "--at", "2035-01-15 09:00")  # the site's own zone, which is New York's
    assert state() == ("scheduled", utc("2035-01-15T14:00"))
    publish(file, "--at", "2035-07-15 09:00 Asia/Kolkata")
    edit(file, "water", "shade")
    publish(file)
    assert state() == ("scheduled", utc("2035-07-15T03:30"))
    publish(file, "--live", "--at", "2020-07-15T09:00+02:00")
    assert state() == ("live", utc("2020-07-15T07:00"))


@on(*SERVERS)
def test_a_time_that_is_very_near_does_not_publish_early(blog, publish):
    soon = datetime.datetime.now(datetime.UTC) + datetime.timedelta(seconds=50)
    publish(post_file(), "--live", "--at", soon.isoformat())
    (post,) = blog.posts()
    assert post["status"] == "scheduled"
    assert post["date"] > soon


@everywhere
def test_a_persons_edit_survives_until_it_is_forced(blog, publish, sayonce):
    publish(file := post_file(), "--live")
    blog.replace(blog.posts()[0], "need water", "need a pond")
    edit(file, "On a roof.", "On a flat roof.")

    for flags in ((), ("--dry-run",), ()):
        refused = sayonce("publish", file, "--to", "blog", *flags)
        assert "was edited" in failure(refused)
        changes = [line for line in refused.out.splitlines() if "Bees need" in line]
        assert [(line[0], "pond" in line) for line in changes] == [("-", False), ("+", True)]
    assert "need a pond" in blog.posts()[0]["text"]

    publish(file, "--force")
    (post,) = blog.posts()
    assert (post["status"], "need water" in post["text"]) == ("live", True)


@everywhere
def test_an_edit_that_was_carried_over_is_no_conflict(blog, publish):
    publish(file := post_file())
    blog.replace(blog.posts()[0], "need water", "need a pond")
    edit(file, "need water", "need a pond")
    assert publish(file)["action"] == "unchanged"


@on("wordpress")
def test_what_a_person_does_during_an_upload_stands(blog, publish, sayonce):
    sizes = count(9)

    def during_an_upload(act):
        def interfere(_):
            if blog.relay.writes == blog.relay.requests[-1:]:
                act()

        Image.new("RGB", (next(sizes), 9)).save(file.parent / "images/figure-1.webp")
        blog.relay.reset(loses=interfere)

    publish(file := post_file())
    (post,) = blog.posts()
    during_an_upload(lambda: blog.api("POST", f"posts/{post['id']}", {"status": "publish"}))
    assert publish(file)["status"] == "live"
    during_an_upload(lambda: blog.replace(blog.posts()[0], "water", "a pond"))
    assert "was edited" in failure(sayonce("publish", file, "--to", "blog"))


@on(*SERVERS)
def test_an_edit_that_moves_no_timestamp_is_noticed(blog, publish, sayonce):
    publish(file := post_file())
    (post,) = blog.posts()
    if blog.table["kind"] == "ghost":
        blog.change(post, feature_image_alt="Their words")
    else:
        cover = blog.api("GET", f"posts/{post['id']}")["featured_media"]
        blog.api("POST", f"media/{cover}", {"alt_text": "Their words"})
    assert "+Their words" in sayonce("publish", file, "--to", "blog").out


@everywhere
def test_a_post_that_a_person_took_down_stays_down(blog, publish, sayonce):
    publish(file := post_file(), "--live")
    blog.unpublish(blog.posts()[0])
    assert publish(file)["status"] == "draft"
    assert "was unpublished" in sayonce("publish", file, "--to", "blog", "--live").error
    blog.delete(blog.posts()[0])
    assert "was deleted" in sayonce("publish", file, "--to", "blog").error
    assert blog.posts() == []
    edit(file, "water", "shade")
    publish(file, "--force")
    assert [(post["status"], post["slug"]) for post in blog.posts()] == [("draft", "keeping-bees")]


@everywhere
def test_somebody_elses_post_with_the_same_slug_is_left_alone(blog, publish, sayonce, write):
    blog.add("Theirs", "keeping-bees-on-a-roof")
    file = post_file(SHORT.replace("Keeping bees", "Keeping bees on a roof"))
    assert "Another post has" in sayonce("publish", file, "--to", "blog", "--force").error

    article = write().json["id"]  # nobody chose its slug, so it takes a number
    assert "keeping-bees-on-a-roof-2" in publish(article, "--live")["notes"][0]
    assert publish(article)["action"] == "unchanged"
    theirs, ours = blog.posts()
    assert "Theirs." in theirs["text"]
    assert ours["slug"] == "keeping-bees-on-a-roof-2"


@everywhere
def test_a_dry_run_shows_what_would_change_and_changes_nothing(blog, publish, sayonce):
    file = post_file()
    first = sayonce("publish", file, "--to", "blog", "--dry-run", "--live")
    assert first.out == "blog: would be created, live, 2 new images\n"
    assert blog.posts() == blog.images() == []

    publish(file)
    before = blog.posts()
    edit(file, "water", "shade")
    lines = sayonce("publish", file, "--to", "blog", "--dry-run").out.splitlines()
    assert lines[0].startswith("blog: would be updated, draft")
    assert any(line.startswith("+") and "need shade" in line for line in lines)
    assert blog.posts() == before


def assert_once(blog, words):
    (post,) = blog.posts()
    assert (post["status"], post["slug"], words in post["text"]) == ("live", "keeping-bees", True)
    assert sorted(name.partition("-")[0] for name in blog.images()) == ["cover", "figure"]


@on(*SERVERS)
def test_with_each_reply_lost_in_turn_there_is_one_post_and_one_of_each_image(blog, publish):
    for lost in count(1):
        blog.reset()
        blog.relay.reset(loses=lost.__eq__)
        receipt = publish(
            post_file(SHORT.replace("tags:", f"publish_id: n{lost}\ntags:")), "--live"
        )
        requests = len(blog.relay.requests)
        blog.relay.reset()
        assert receipt["action"] == "created"
        assert_once(blog, "water")
        if requests < lost:
            break
    assert lost > 8


@on(*SERVERS)
def test_with_each_reply_to_an_update_lost_in_turn_the_post_stays_live(
    blog, sayonce, publish, monkeypatch
):
    monkeypatch.setattr(publisher, "RETRY_WAITS", ())
    publish(post_file(), "--live")
    for lost in count(1):
        blog.relay.reset(loses=lost.__eq__)
        changed = SHORT.replace("A hive", f"Hive {lost}").replace("water", f"water {lost}")
        if sayonce("publish", post_file(changed), "--to", "blog").code == 0:
            break
        # With another text, so that what did arrive is neither the old one nor the new.
        publish(post_file(changed.replace("water", "shade")))
        assert_once(blog, f"shade {lost}")
    assert lost > 3


@on(*SERVERS)
def test_a_post_that_is_stored_long_after_the_connection_broke_gets_no_twin(
    blog, publish, monkeypatch
):
    def creates(method, path):
        return method == "POST" and path.rstrip("/").endswith("posts")

    def delays(*request):
        if creates(*request):
            blog.relay.reset()
            return lambda: eventually(lambda: len(blog.relay.requests) > 5, "several looks")
        return None

    monkeypatch.setattr(Destination, "lag", PATIENCE)
    blog.relay.reset(delays=delays)
    publish(post_file(), "--live")
    assert_once(blog, "water")
    assert sum(creates(*request) for request in blog.relay.requests) == 1


@on("ghost")
def test_a_post_that_was_refused_is_not_waited_for(blog, publish, sayonce, monkeypatch):
    monkeypatch.setattr(Destination, "lag", PATIENCE)
    file = post_file(SHORT.replace("Keeping bees", "Long " * 60 + "\nslug: keeping-bees"))
    assert "answered 422" in sayonce("publish", file, "--to", "blog").error
    assert "Waiting" not in sayonce("publish", post_file(), "--to", "blog", "--live").err
    assert_once(blog, "water")


@on(*SERVERS)
def test_a_key_is_found_among_many_that_begin_with_it(blog, publish, monkeypatch):
    for number in range(10, 25):
        blog.add("Theirs", f"post-{number}", marker_for(f"n{number}"))
    publish(file := post_file("---\npublish_id: n1\n---\n# Ours\n\nText."))
    monkeypatch.setenv("SAYONCE_HOME", str(Path("another").resolve()))
    assert publish(file)["action"] == "unchanged"


@on(*SERVERS)
def test_a_draft_keeps_its_slug_under_a_new_title(blog, publish):
    publish(file := post_file())
    edit(file, "Keeping bees", "Hives up high")
    publish(file)
    assert [(p["title"], p["slug"]) for p in blog.posts()] == [("Hives up high", "keeping-bees")]


@on(*SERVERS)
def test_over_https_only_a_trusted_host_gets_the_credentials(blog, publish, sayonce, monkeypatch):
    require("openssl")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain("cert.pem", "key.pem")
    with Relay(blog.url, tls=tls) as front:
        set_targets(blog=blog.table | {"url": front.url})
        assert "SSL_CERT_FILE" in sayonce("publish", file := post_file(), "--to", "blog").error
        assert front.requests == []
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert [publish(file, "--live")["action"] for _ in range(2)] == ["created", "unchanged"]
    assert_once(blog, "water")


def die_after(steps, *arguments):
    """Kills itself once it has made that many changes to the site or to its own records."""
    from sayonce.store.publications import Publications

    made = count(1)

    def deadly(function, is_change=lambda *_: True):
        def call(*given, **named):
            result = function(*given, **named)
            if is_change(*given) and next(made) == steps:
                os.kill(os.getpid(), signal.SIGKILL)
            return result

        return call

    Publications.save = deadly(Publications.save)
    Path.replace, Path.rename = deadly(Path.replace), deadly(Path.rename)
    httpx.Client.request = deadly(httpx.Client.request, lambda _, verb, *__: verb[0] == "P")
    command(*arguments)


@everywhere
def test_after_a_kill_at_each_step_there_is_one_post_and_one_of_each_image(
    blog, publish, processes
):
    for steps in count(1):
        blog.reset()
        file = post_file(SHORT.replace("tags:", f"publish_id: n{steps}\ntags:"))
        processes.start(die_after, steps, "publish", file, "--to", "blog", "--live")
        if (code := processes.exit_codes()[-1]) == 0:
            break
        assert code == -signal.SIGKILL
        publish(file, "--live")
        assert_once(blog, "water")
    assert steps > 8


@on("wordpress")
def test_commands_at_the_same_moment_make_one_post(blog, processes):
    file = post_file()
    for _ in range(3):
        processes.start(command, "publish", file, "--to", "blog", "--live")
    assert processes.exit_codes() == [0, 0, 0]
    assert_once(blog, "water")


@on("wordpress")
def test_a_persons_category_and_time_outlast_the_same_command(blog, publish):
    publish(file := post_file(), "--at", "2035-01-15 09:00")
    theirs = {"categories": [blog.api("POST", "categories", {"name": "Theirs"})["id"]]}
    blog.api("POST", f"posts/{blog.posts()[0]['id']}", theirs | {"date_gmt": "2036-01-01T00:00:00"})
    edit(file, "water", "shade")
    assert publish(file, "--at", "2035-01-15 09:00")["action"] == "updated"
    (post,) = blog.api("GET", "posts", status="future")
    assert (post["categories"], post["date_gmt"][:4]) == (theirs["categories"], "2036")
    assert publish(file, "--at", "2035-01-15 09:00", "--force")["date"].startswith("2035")


@on("wordpress")
def test_a_post_that_took_over_the_id_is_left_alone(blog, publish):
    publish(file := post_file())
    theirs = {"title": "Theirs", "slug": "theirs", "content": "Theirs."}
    blog.api("POST", f"posts/{blog.posts()[0]['id']}", theirs)
    publish(file, "--force")
    assert [post["slug"] for post in blog.posts()] == ["theirs", "keeping-bees"]


@on("wordpress")
def test_a_post_that_the_site_damaged_does_not_go_live(blog, sayonce, publish):
    plugin = blog.folder / "www/wp-content/mu-plugins/damage.php"
    plugin.parent.mkdir(exist_ok=True)
    plugin.write_text(
        "<?php add_filter('content_save_pre', fn($t) => str_replace('water', '', $t));"
    )
    try:
        refused = sayonce("publish", file := post_file(), "--to", "blog", "--live")
    finally:
        plugin.unlink()
    assert "did not keep the text" in failure(refused)
    assert "+<p>Bees need .</p>" in refused.out
    assert [post["status"] for post in blog.posts()] == ["draft"]
    publish(file, "--live")
    assert_once(blog, "water")


@everywhere
def test_earlier_posts_are_linked_if_they_are_live_and_relevant(blog, publish):
    earlier = {
        "How to build a worm bin": ["--live"],
        "Feeding red worms": [],
        "Small flat, big sofa": ["--live"],
    }
    for number, (title, flags) in enumerate(earlier.items()):
        publish(post_file(f"# {title}\n\nPost {number}.", f"{number}/post.md"), *flags)
    set_targets(blog=blog.table | {"links": 3})
    text = (
        "# Composting indoors\n\nYou can build a worm bin from two boxes.\n\n"
        "Feeding red worms takes a minute a day.\n\nCompost needs only a small flat tray."
    )
    assert len(publish(file := post_file(text), "--live")["links"]) == 1
    posts = {post["slug"]: post for post in blog.posts()}
    page = Reading(blog.page(posts["composting-indoors"]))
    address = httpx.URL(blog.url).join(page.link("build a worm bin"))
    assert address == posts["how-to-build-a-worm-bin"]["url"]
    assert publish(file)["action"] == "unchanged"


@on(*SERVERS)
def test_doctor_tests_the_credentials(blog, server, sayonce, monkeypatch):
    def verdict():
        outcome = sayonce("doctor")
        assert os.environ["BLOG_SECRET"] not in outcome.out + outcome.err
        return outcome.out.splitlines()[-1].split()[:3]

    assert verdict() == ["ok", "target", "blog"]
    monkeypatch.setenv("BLOG_SECRET", blog.variables["BLOG_SECRET"][:-8] + "0123abcd")
    assert verdict() == ["FIX", "target", "blog"]
    error = sayonce("publish", post_file(), "--to", "blog").error
    assert "password is wrong" in error or "Check the key" in error
    assert blog.relay.writes == []
