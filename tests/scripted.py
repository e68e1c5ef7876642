"""A scripted OpenAI-compatible server, whose reply depends on nothing but the request.

It knows a prompt by a marker line that `mark_prompts` adds, so prompts can be reworded freely.
Its prose is random nonsense: unlike enough for the real embedder, and no evidence of quality.
"""

import json
import random
import re
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from sayonce.templating import SHIPPED

_MARKER = re.compile(r"\n@@ (\{.*\})$")
_MARKER_SOURCE = """
@@ {{ {
  "kind": "KIND",
  "count": count | default(0),
  "words": words | default(section.words if section is defined else 0),
  "keyword": keyword | default(""),
  "points": [point] if point is defined else section.points if section is defined else [],
  "covers": covers | default([]),
  "passages": passages | default([]) | map(attribute="text") | list,
  "number": number | default(0),
} | tojson }}
"""

_NOUNS = re.findall(
    r"\w+",
    """anchor anvil apricot archive avalanche badger bakery ballad banjo barley beacon bicycle
    biscuit blanket blizzard bracelet bridge broom buffalo cabbage cactus camel candle canyon
    carpet castle cathedral cello chalk chimney cinema clarinet cliff cobweb comet compass coral
    courtroom crayon cricket curtain dentist desert diamond dolphin drummer dune eagle easel
    elevator embassy engine envelope falcon ferry festival fiddle flamingo forest fossil fountain
    galaxy garage geyser giraffe glacier glove granite guitar hammock harbour hedgehog helmet
    highway honey hospital iceberg igloo island jacket jigsaw jungle kayak kettle kitten ladder
    lagoon lantern laptop lawyer lemon library lighthouse lobster locomotive magnet mailbox
    mango marathon marble meadow microscope mirror monastery mosquito museum mushroom napkin
    necklace noodle nurse oasis octopus opera orchard ostrich otter paddle palace pancake
    parachute parrot passport peacock pencil penguin pepper pharmacy piano pillow pirate planet
    plumber pottery pretzel pumpkin puppet pyramid quarry rabbit radio rainbow referee ribbon
    robot rocket saddle sailor salmon sandal satellite saxophone scarf scissors sculpture senator
    shepherd shovel skyscraper snail sofa spider stadium statue submarine suitcase swamp tailor
    tavern telescope tennis theatre thunder tiger tomato tornado tractor trophy trumpet tulip
    tunnel turbine turtle umbrella uniform vaccine valley velvet village vinegar violin volcano
    waffle wallet walrus wardrobe waterfall wedding whistle windmill wizard wrench yacht zebra""",
)
_ADJECTIVES = re.findall(
    r"\w+",
    """amber ancient bitter bold brittle cheerful clumsy costly crimson crooked damp dusty eager
    elegant faded famous fragile frozen gentle gloomy golden greasy hollow humble hungry icy
    jealous lonely loud lucky modern muddy narrow nervous oily orange patient polite purple quiet
    rusty salty shallow shiny silent sleepy slippery smoky sour spotted steep sticky striped
    stubborn tiny wealthy wooden woolly""",
)
_VERBS = re.findall(
    r"\w+",
    """admires alarms attracts balances blocks borrows buries carries chases cleans confuses cools
    crushes decorates delays delivers drags dries feeds follows greets guards hides ignores
    imitates inspects lifts measures melts mends outlasts paints photographs polishes protects
    pulls rents replaces rescues scratches sells shakes sketches soaks startles steers teaches
    tickles trains visits warms washes weighs wraps""",
)
_PATTERNS = (
    "Every {a} {n} {v} one {n} near the {a} {n}.",
    "A {n} {v} the {a} {n} while some {n} waits.",
    "Behind the {n}, my {a} {n} {v} any {n}.",
    "Your {n} seldom {v} a {a} {n} without the {n}.",
    "Each {n} {v} our {n} and {v} the {a} {n}.",
    "When the {n} {v} a {n}, one {a} {n} leaves.",
)


def mark_prompts(folder):
    """Fill a folder for SAYONCE_TEMPLATES with the shipped prompts, each ending in its marker."""
    (folder / "prompts").mkdir(parents=True, exist_ok=True)
    for prompt in (SHIPPED / "prompts").glob("[!_]*.jinja"):
        if prompt.stem == "plan_changes":  # it becomes a part of other prompts
            continue
        marked = prompt.read_text("utf-8") + "\n" + _MARKER_SOURCE.replace("KIND", prompt.stem)
        (folder / "prompts" / prompt.name).write_text(marked, "utf-8")
    return Path(folder)


@dataclass(frozen=True)
class Response:
    """A whole HTTP response. A body that is not a string is sent as JSON."""

    status: int
    body: object
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", **fields):
    message = {"role": "assistant", "content": content}
    choice = {"index": 0, "message": message, "finish_reason": finish_reason}
    return Response(200, {"object": "chat.completion", "choices": [choice], **fields})


def refusal(status, message, **headers):
    return Response(status, {"error": {"message": message}}, headers)


class Asked:
    """One request. `kind` is the name of its last prompt's template."""

    def __init__(self, body, authorization=""):
        self.body = body
        self.authorization = authorization
        self.prefix = body["messages"][0]["content"]
        self.text = "\n".join(message["content"] for message in body["messages"])
        self.identity = json.dumps([body["messages"], body.get("seed")])
        marker = _MARKER.search(self.text)
        self.values = json.loads(marker[1]) if marker else {"kind": "unmarked"}
        self.kind = self.values["kind"]

    def reply(self, **changes):
        """What a well-behaved model would say, or would if the prompt's values were these."""
        return Author(self.identity, **self.values | changes).reply()


class Author:
    def __init__(
        self, seed, kind, count=0, words=0, keyword="", points=(), covers=(), number=0, passages=()
    ):
        self._random = random.Random(seed)
        self._kind, self._count, self._words = kind, count, words
        self._facts = [fact for text in passages for fact in re.split(r"(?<=\.)\s+", text)]
        self._keyword, self._points, self._covers = keyword, points, covers

    def reply(self):
        match self._kind:
            case "questions":
                return self._list("Why is the {a} {n} in my {n}?")
            case "outline":
                return self._list("The {a} {n} and its {n}")
            case "points" if self._facts:
                return self._list(*_PATTERNS, first=self._facts[: self._count])
            case "fact":
                return self._facts[0]
            case "claim":
                return "They differ. Answer: no"
            case "points":
                return self._list(*_PATTERNS, first=[f"Consider {c}." for c in self._covers])
            case "vote":
                return self._random.choice("AB")
            case "title":
                return f"{self._keyword} {self._fill('the {a} {n}')}".strip().capitalize()
            case "closing_heading" | "subheading" | "scope":
                return self._fill("One {a} {n}")
            case "description":
                return f"{self._keyword} {self._prose([], 40)}".strip()[:140].rstrip(" .,") + "."
            case "section" | "paragraph":
                each = self._words // len(self._points)
                return "\n\n".join(self._prose([point], each) for point in self._points)
            case "introduction" | "conclusion" | "summary" | "revise":
                opening = [f"{self._fill('Each {n} {v}')} {self._keyword or 'us'}."]
                return self._prose(opening, self._words or 80)
            case "figure_places":
                return "\n".join(f"{2 * n + 1} picture" for n in range(self._count))
            case "figure_purpose":
                return self._fill("One {a} {n}")
            case "which_sections":
                return "1"
            case "joins":
                return "NONE"
            case "restates":
                return "No"
            case "mended":
                return "Yes"
            case _:
                return self._fill(*_PATTERNS)

    def _list(self, *patterns, first=()):
        items = [*first, *(self._fill(*patterns) for _ in range(self._count - len(first)))]
        return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))

    def _prose(self, opening, words):
        sentences = [text if text.endswith(".") else f"{text}." for text in opening]
        while not sentences or len(" ".join(sentences).split()) < words - 4:
            sentences.append(self._fill(*_PATTERNS))
        return " ".join(sentences)

    def _fill(self, *patterns):
        pools = {"a": _ADJECTIVES, "n": _NOUNS, "v": _VERBS}
        choose = self._random.choice
        return re.sub(r"\{(.)\}", lambda slot: choose(pools[slot[1]]), choose(patterns))


class ScriptedServer:
    """Serves on a free loopback port for the length of a `with` block."""

    def __init__(self):
        self.requests = []
        self._scripts = {}
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.answer = self._answer
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def on(self, kind, script):
        """Answer prompts of a kind, or "*" for any, with a text or a Response.

        A script may also be a function from an Asked to either, or to None for the usual reply.
        """
        self._scripts[kind] = script

    def asked(self, *kinds):
        return [asked for asked in self.requests if asked.kind in kinds]

    def reset(self):
        self._scripts.clear()
        self.requests.clear()

    def _answer(self, asked):
        self.requests.append(asked)
        script = self._scripts.get(asked.kind, self._scripts.get("*"))
        reply = script(asked) if callable(script) else script
        if isinstance(reply, Response):
            return reply
        text = asked.reply() if reply is None else reply
        usage = {"prompt_tokens": len(asked.text) // 3, "completion_tokens": len(text) // 4}
        return completion(text, usage=usage)


class _Http(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # tests kill their clients
            super().handle()

    def do_POST(self):
        size = int(self.headers["Content-Length"])
        if len(sent := self.rfile.read(size)) < size:
            raise ConnectionResetError
        response = self.server.answer(Asked(json.loads(sent), self.headers["Authorization"]))
        is_text = isinstance(response.body, str)
        body = (response.body if is_text else json.dumps(response.body)).encode()
        self.send_response(response.status)
        self.send_header("Content-Type", "text/html" if is_text else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in response.headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
