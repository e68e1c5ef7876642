"""The built-in searches, against loopback servers that speak each service's documented format."""

import asyncio

import pytest

from agents import call, configure, with_tools
from sayonce.domain.evidence import Passage
from sayonce.errors import SayonceError
from sayonce.research.tools import arxiv, web_search, wikipedia
from sayonce.research.tools.services import keywords
from scripted import Response
from sites import Site

KEY = "a-key-for-the-test-only"
PAPER = """<entry><id>http://arxiv.org/abs/2401.00001v2</id><title>Bees that
  count</title><summary>  Bees can count
to four. </summary><published>2024-01-02T00:00:00Z</published>
<author><name>First Author</name></author></entry>"""
FAULT = "<entry><id>https://arxiv.org/api/errors#start</id><summary>bad start</summary></entry>"


@pytest.fixture
def site(monkeypatch):
    """Stands in for every service, so that nothing leaves the machine."""
    with Site() as running:
        monkeypatch.setattr(arxiv, "API", f"{running.url}/api/query")
        monkeypatch.setattr(web_search, "BRAVE_API", f"{running.url}/res/v1/web/search")
        for module in (arxiv, web_search, wikipedia):
            monkeypatch.setattr(module, "GAP_SECONDS", 0)
        monkeypatch.setenv("BRAVE_API_KEY", KEY)
        configure(f"""
            use = ["wikipedia", "arxiv", "searxng", "brave", "read_page"]
            contact = "desk@example.org"
            wikipedia_url = "{running.url}/w/api.php"
            searxng_url = "{running.url}/"
            allow_hosts = ["127.0.0.1:{running.port}"]
        """)
        yield running


def feed(*entries):
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>'


def test_nothing_uses_the_network_unless_it_is_named(sayonce):
    assert [tool["name"] for tool in sayonce("tools", "list", "--json").json] == ["calculator"]


@pytest.mark.parametrize(
    ("table", "cause"),
    {
        'use = "google"': "'wikipedia'",
        'use = "searxng"': "searxng_url",
        'use = "wikipedia"': "set contact",
        'use = "brave"': "Set BRAVE_API_KEY",
        'allow_hosts = "a:b"': "not a host",
        "max_step = 3": "did you mean 'max_steps'",
    }.items(),
)
def test_a_bad_setting_names_its_fix(sayonce, monkeypatch, table, cause):
    monkeypatch.delenv("BRAVE_API_KEY", raising=False)
    configure(table)
    assert cause in sayonce("tools", "list").error


def test_wikipedia_gives_the_sections_of_whole_articles(site):
    def api(visit):
        if words := visit.query.get("srsearch"):
            return {"query": {"search": [{"pageid": 7, "title": "Bee"}] * (" OR " in words)}}
        extract = "Bees are insects.\n\n\n== Life ==\n\n\n=== Flight ===\nThey fly far."
        page = {"title": "Bee", "extract": extract, "fullurl": "https://example.org/wiki/Bee"}
        return {"query": {"pages": [page]}}

    site.pages["/w/api.php"] = api
    passages = call("wikipedia", query="How far do the bees fly?", page=2)
    assert [(p.place, p.text) for p in passages] == [
        ("", "Bees are insects."),
        ("Flight", "They fly far."),
    ]
    assert (passages[0].title, passages[0].url) == (
        "Bee, Wikipedia",
        "https://example.org/wiki/Bee",
    )
    narrow, wide, whole = (visit.query for visit in site.visits)
    assert (narrow["srsearch"], narrow["sroffset"]) == ("far bees fly", "2")
    assert (wide["srsearch"], whole["pageids"]) == ("far OR bees OR fly", "7")
    assert "desk@example.org" in site.visits[0].headers["User-Agent"]

    site.pages["/w/api.php"] = {"error": {"code": "ratelimited", "info": "Slow down."}}
    with pytest.raises(SayonceError, match="Slow down"):
        call("wikipedia", query="bees")


def test_arxiv_gives_abstracts_and_its_error_entry_is_no_paper(site):
    site.pages["/api/query"] = feed(PAPER)
    assert call("arxiv", query="Can bees count?", page=3) == [
        Passage(
            title="Bees that count",
            place="First Author, arXiv 2024, abstract",
            url="https://arxiv.org/abs/2401.00001v2",
            text="Bees can count to four.",
        )
    ]
    sent = {"search_query": "all:bees AND all:count", "start": "10", "max_results": "5"}
    assert site.visits[0].query == sent
    site.pages["/api/query"] = Response(400, feed(FAULT))
    with pytest.raises(SayonceError, match="bad start"):
        call("arxiv", query="bees")


def test_keywords_keep_their_own_spelling():
    assert keywords("Is C++ or C# in .NET 3.5?") == ["c++", "c#", ".net", "3.5"]
    assert keywords("東京の屋上養蜂とは？") == ["東京の屋上養蜂とは"]


def test_a_service_is_asked_in_turn_and_waited_for(site, monkeypatch):
    answers = iter([Response(429, "", {"Retry-After": "20"}), feed(PAPER), feed(PAPER)])
    site.pages["/api/query"] = lambda visit: next(answers)
    monkeypatch.setattr(arxiv, "GAP_SECONDS", 600)
    waits = []

    async def sleep(seconds):
        waits.append(round(max(seconds, 0), -1))

    async def twice(tools):
        monkeypatch.setattr("sayonce.research.tools.services.sleep", sleep)
        return await asyncio.gather(*(tools["arxiv"].run({"query": q}) for q in ("ants", "bees")))

    assert all(with_tools(twice))
    assert waits == [0, 620, 600]


def test_searxng_gives_snippets_and_says_when_json_is_off(site):
    hit = {"title": "Bees", "url": "https://example.org/bees", "content": "They fly."}
    site.pages["/search"] = {"results": [hit, {"title": "No snippet", "url": hit["url"]}]}
    found = call("searxng", query="!!g bees", page=2)
    assert found == [Passage(title="Bees", url=hit["url"], text="They fly.")]
    assert site.visits[0].query == {"q": "g bees", "format": "json", "pageno": "2"}
    site.pages["/search"] = Response(403, "Forbidden")
    with pytest.raises(SayonceError, match=r"search\.formats"):
        call("searxng", query="bees")


def test_brave_gets_its_key_and_a_query_within_its_limits(site):
    hit = {"title": "Bees", "url": "https://example.org/", "description": "<b>Bees</b> &amp; ants"}
    answers = iter([{"web": {"results": [hit]}}, {"type": "search"}])
    site.pages |= {"/res/v1/web/search": lambda visit: next(answers), "/search": {"results": []}}
    assert call("brave", query="bee " * 99, page=10)[0].text == "Bees & ants"
    assert call("brave", query="bee" * 999) == call("searxng", query="bees") == []
    many, long, other = site.visits
    assert (len(many.query["q"].split()), many.query["offset"]) == (50, "9")
    assert (len(long.query["q"]), long.headers["X-Subscription-Token"]) == (400, KEY)
    assert KEY not in str(other.headers)
    with pytest.raises(SayonceError, match="from 1 to 10"):
        call("brave", query="bees", page=11)


def test_the_reader_reads_a_page_but_not_a_private_search_service(site):
    text = "Honey bees fly up to five kilometres from the hive to find nectar."
    site.pages["/bees"] = f"<html><title>Bees</title><body><p>{text}</p></body></html>"
    assert call("read_page", url=f"{site.url}/bees") == [Passage(title="Bees", text=text)]
    configure(f'use = ["searxng", "read_page"]\nsearxng_url = "{site.url}"')
    with pytest.raises(SayonceError, match="private address"):
        call("read_page", url=f"{site.url}/bees")
