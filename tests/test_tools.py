"""A user's own tools: functions, MCP servers and plug-ins, and sharing functions as both."""

import json
import os
from pathlib import Path

import httpx
import pytest
import yaml
from fastapi.testclient import TestClient

from agents import (
    HARBOUR,
    apiary_table,
    call,
    calling,
    configure,
    offered,
    play,
    save,
    serving,
    with_tools,
)
from sayonce.errors import SayonceError
from sayonce.research.tools.functions import read_file
from sayonce.research.tools.results import passages_of, read_result
from sayonce.research.tools.serving import build_app
from scripted import Response
from sites import Site, redirect

KEY = "a-key-for-the-test-only"
ALIASES = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


def spec(server="/tools/weather", reads=("get_rain",), **more):
    """As FastAPI describes a tool that BMTools has mounted."""
    city = {"name": "city", "in": "query", "required": True, "schema": {"type": "string"}}

    def operation(name, method):
        fields = {"operationId": f"{name}_{name}_{method}", "description": f"{name} in a city"}
        return {method: fields | {"parameters": [city], "responses": {200: {"description": "OK"}}}}

    paths = {f"/{name}": operation(name, "get") for name in reads}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Weather", "version": "0.1.0"},
        "servers": [{"url": server}],
        "paths": paths | {"/make_rain": operation("make_rain", "post")},
        **more,
    }


@pytest.fixture
def plugin():
    with Site() as site:
        site.pages = {
            "/tools/weather/.well-known/ai-plugin.json": {
                "name_for_human": "Weather office",
                "description_for_model": "Give cities in English.",
                "auth": {"type": "none"},
                "api": {"type": "openapi", "url": f"{site.url}/tools/weather/openapi.json"},
            },
            "/tools/weather/openapi.json": spec(),
            "/tools/weather/get_rain": lambda visit: {"millimetres": 81},
            "/tools/weather/make_rain": {"done": True},
        }
        site.table = f'[tools.plugins.weather]\nurl = "{site.url}/tools/weather/"\n'
        configure(site.table)
        yield site


def listed(sayonce, *flags):
    tools = sayonce("tools", "list", "--json", *flags).json
    return {tool["name"]: tool["offered"] for tool in tools if tool["name"] != "calculator"}


@pytest.mark.parametrize(
    ("result", "passages"),
    [
        ({"result": "1.10"}, [("Tool", "", "look up: 1.10")]),
        ({"open": False, "note": None, "days": [1, 2]}, [("Tool", "", "open: false; days: 1, 2")]),
        (
            {"city": "Oslo", "days": [{"rain": 1}, {"rain": 2}]},
            [("Tool", "", "city: Oslo; rain: 1"), ("Tool", "", "city: Oslo; rain: 2")],
        ),
        (
            [{"title": "Rain", "url": "https://example.org/rain", "text": "It rains."}],
            [("Rain", "https://example.org/rain", "It rains.")],
        ),
        ({"url": "http://localhost/a", "text": "Wet."}, [("Tool", "", "Wet.")]),
        ([], []),
    ],
)
def test_a_result_becomes_passages(result, passages):
    found = read_result([json.dumps(result)], "Tool", "look_up", {})
    assert [(passage.title, passage.url, passage.text) for passage in found] == passages


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("/srv/my files/plan.txt", "plan.txt"),
        (r"C:\Users\me\plan.txt", "plan.txt"),
        ("~/plan.txt", "plan.txt"),
        ("file:///srv/plan.txt", "plan.txt"),
        ("http://me:pw@wiki.lan/bees", "…"),
        ("1 / 2", "1 / 2"),
        ("https://example.org/a/b", "https://example.org/a/b"),
        ("Europe/Berlin", "Europe/Berlin"),
        ("2024/03/01", "2024/03/01"),
    ],
)
def test_arguments_in_a_footnote_reveal_no_folder(given, shown):
    assert read_result(["Text"], "Tool", "read", {"of": given})[0].place == f"read, of: {shown}"


def test_the_public_functions_of_a_file_are_tools(sayonce):
    save("rates.py", "RATE = 3")
    source = """\
        from __future__ import annotations
        import functools
        from os.path import join

        @functools.cache
        def fee(metres: int) -> int:
            from rates import RATE
            return metres * RATE

        async def calculator() -> str:
            return "Mine"

        def _helper(): ...
    """
    save("json.py", source)
    Path("json.py").write_bytes(
        b"\xef\xbb\xbf" + Path("json.py").read_bytes().replace(b"\n", b"\r\n")
    )
    configure('functions = "json.py"')
    assert listed(sayonce) == {"fee": True, "json_calculator": True}
    assert call("fee", metres="12")[0].text == "fee: 36"


@pytest.mark.parametrize(
    ("source", "cause"),
    {
        "def broken(:": "SyntaxError",
        "raise SystemExit(3)": "SystemExit",
        "RATE = 3": "defines no function",
        "def loose(*things): ...": "loose in mine.py cannot be a tool",
    }.items(),
)
def test_a_faulty_file_is_named(sayonce, source, cause):
    save("mine.py", source)
    configure('functions = "mine.py"')
    assert cause in sayonce("tools", "list").error


def test_an_mcp_server_gets_only_its_own_variables_and_offers_only_reads(monkeypatch):
    monkeypatch.setenv("APIARY_KEY", KEY)
    monkeypatch.setenv("UNRELATED_KEY", "not for the server")
    configure(apiary_table() + 'variables = ["APIARY_KEY"]')

    async def work(tools):
        assert "remove_hive" not in tools
        with pytest.raises(SayonceError, match="begins in 2000"):
            await tools["honey_yield"].run({"year": 1999})
        return await tools["variables"].run({})

    (passage,) = with_tools(work)
    assert (passage.title, passage.text) == ("Apiary register", "variables: [key] and None")


def test_an_mcp_server_that_dies_is_quoted(sayonce):
    configure(apiary_table())
    save("apiary.py", "raise SystemExit('No register here')")
    assert "apiary did not start: No register here" in sayonce("tools", "list").error


def test_a_plugin_works_as_bmtools_serves_it_and_writes_need_an_allow(sayonce, plugin):
    (passage,) = call("get_rain", city="Oslo & Bergen")
    assert (passage.title, passage.text, passage.url) == ("Weather office", "millimetres: 81", "")
    assert plugin.visits[-1].query == {"city": "Oslo & Bergen"}
    assert listed(sayonce) == {"get_rain": True, "make_rain": False}
    configure(plugin.table + 'allow = ["make_*"]')
    assert call("make_rain", city="Oslo")[0].text == "done: true"
    configure(plugin.table + 'allow = ["make_rian"]')
    assert "did you mean 'make_rain'" in sayonce("tools", "list").error


def test_an_error_with_status_200_is_no_source(plugin):
    plugin.pages["/tools/weather/get_rain"] = {"error": "No such city", "status": 404}
    with pytest.raises(SayonceError, match="No such city"):
        call("get_rain", city="Atlantis")


def test_a_withheld_operation_cannot_be_called_by_name(sayonce, server, plugin):
    play(server, [calling(("make_rain", {"city": "Oslo"})), "NONE"])
    assert "unknown tool 'make_rain'" in sayonce("ask", "Make it rain").err
    assert {visit.method for visit in plugin.visits} == {"GET"}


def test_a_description_alone_will_do_in_yaml_too(sayonce, plugin):
    Path("sayonce.toml").unlink()
    plugin.pages["/api.yaml"] = yaml.safe_dump(spec()).encode()
    assert listed(sayonce, "--plugin", f"{plugin.url}/api.yaml")["get_rain"]
    for document, cause in [
        ("<html>Welcome</html>", "neither a plug-in's manifest"),
        ({"swagger": "2.0"}, "OpenAPI 3"),
        ({"openapi": "3.1.0", "paths": 3}, "faulty description"),
        (f"openapi: 3.1.0\n{ALIASES}".encode(), "neither"),
        (Response(500, ""), "answered 500"),
    ]:
        plugin.pages["/api.yaml"] = document
        assert cause in sayonce("tools", "list", "--plugin", f"{plugin.url}/api.yaml").error


def test_a_key_goes_the_way_the_service_asks_and_nowhere_else(sayonce, plugin, monkeypatch):
    table = plugin.table + 'key_variable = "WEATHER_KEY"'
    configure(table)
    assert "Set WEATHER_KEY" in sayonce("tools", "list").error
    monkeypatch.setenv("WEATHER_KEY", KEY)
    call("get_rain", city="Oslo")
    assert plugin.visits[-1].headers["Authorization"] == f"Bearer {KEY}"

    scheme = {"securitySchemes": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}}}
    plugin.pages["/tools/weather/openapi.json"] = spec(components=scheme)
    with Site({"/get_rain": {"millimetres": 3}}) as other:
        plugin.pages["/tools/weather/get_rain"] = redirect(f"{other.url}/get_rain")
        configure(f'allow_hosts = "127.0.0.1:{other.port}"\n{table}')
        call("get_rain", city="Oslo")
        assert plugin.visits[-1].headers["X-Key"] == KEY
        plugin.pages["/tools/weather/openapi.json"] = spec(other.url, components=scheme)
        call("get_rain", city="Oslo")
    assert [KEY in str(visit.headers) for visit in other.visits] == [False, False]


def test_a_plugin_cannot_point_at_another_private_host(sayonce, plugin):
    with Site() as other:
        plugin.pages["/tools/weather/openapi.json"] = spec(other.url)
        with pytest.raises(SayonceError, match="private address"):
            call("get_rain", city="Oslo")
        described = spec()
        described["paths"]["/get_rain"]["get"]["parameters"] = [{"$ref": f"{other.url}/a.json"}]
        plugin.pages["/tools/weather/openapi.json"] = described
        sayonce("tools", "list")
        plugin.pages["/tools/weather/.well-known/ai-plugin.json"]["api"]["url"] = other.url
        assert "private address" in sayonce("tools", "list").error
    assert not other.visits


def test_a_plugin_of_many_operations_has_its_own_agent(sayonce, server, plugin):
    reads = [f"get_{what}" for what in ("rain", "snow", "wind", "sun", "fog")]
    plugin.pages["/tools/weather/openapi.json"] = spec(reads=reads)
    outer, inner, answer = "Is Oslo wet?", "How much rain has Oslo?", "Oslo has 81 millimetres."
    moves = {
        outer: [calling(("weather", {"question": inner})), f"{answer} [1]"],
        inner: [calling(("get_rain", {"city": "Oslo"})), "It has 99 millimetres."],
    }
    play(server, moves)
    (note,) = sayonce("ask", outer, "--json").json["notes"]
    assert (note["text"], note["passages"][0]["title"]) == (answer, "Weather office")
    first, second = server.asked("agent_goal")
    assert (offered(first), offered(second)) == (["calculator", "weather"], reads)
    assert "cities in English" in second.text


def test_served_functions_work_over_mcp_and_as_a_plugin(sayonce, monkeypatch):
    total = "def total(fees: list[int], nights: int = 1) -> int: return sum(fees) * nights"
    save("harbour.py", f"{HARBOUR}\n    {total}")
    monkeypatch.setenv("HARBOUR_KEY", KEY)
    with serving("harbour.py", env=os.environ | {"SAYONCE_TOOLS_KEY": KEY}) as url:
        manifest = httpx.get(f"{url}/tools/harbour/.well-known/ai-plugin.json").json()
        assert manifest["api"]["url"] == f"{url}/tools/harbour/openapi.json"
        for path in ("/tools/harbour/tide_height?port=Dover", "/mcp"):
            assert httpx.get(url + path).status_code == 401
        keyed = 'key_variable = "HARBOUR_KEY"\nallow = ["total"]'
        for table in (f'mcp.a]\nurl = "{url}/mcp"', f'plugins.a]\nurl = "{url}"'):
            configure(f"[tools.{table}\n{keyed}")
            (passage,) = call("tide_height", port="Dover")
            assert (passage.title, passage.text) == ("Harbour office", "high tide metres: 6.4")
            assert call("total", fees=[1, 2], nights=2)[0].text == "total: 6"
            with pytest.raises(Exception, match="The ports are Dover and Calais"):
                call("tide_height", port="Hull")


def test_functions_are_served_without_a_key_only_to_programs_on_this_machine(sayonce):
    save("harbour.py", HARBOUR)
    client = TestClient(build_app([read_file(Path("harbour.py"))]), "http://localhost")
    path = "/tools/harbour/tide_height?port=Dover"
    assert client.get(path).json() == {"high_tide_metres": 6.4}
    for headers in ({"Host": "example.org"}, {"Sec-Fetch-Site": "cross-site"}):
        assert client.get(path, headers=headers).status_code == 403
    # The file is missing, so that nothing would listen even if the guard failed.
    assert "SAYONCE_TOOLS_KEY" in sayonce("tools", "serve", "none.py", "--host", "0.0.0.0").error
    assert "nothing to serve" in sayonce("tools", "serve").error


def test_a_long_result_in_chinese_is_parted_between_sentences():
    passages = list(passages_of("屋顶上的蜜蜂每天都需要干净的水。" * 60, "Bees"))
    assert len(passages) > 1 and all(passage.text.startswith("屋顶") for passage in passages)
