"""A scripted model with a hosted one's pace and lengths. It shows speed, and nothing of quality.

A reply takes all the words that its prompt allows. A section is up to 15% off its budget, and a
sentence has 12 to 24 words, as GPT-4o's have. One paragraph in five has a fault: in turn a stock
phrase, a bad join that only the read-through reports, and a sentence from another section. Given
passages, it writes with their sentences.
"""

import json
import random
import re
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted import Asked, Author, Response, ScriptedServer, completion

FIRST_TOKEN_SECONDS = 0.4
TOKENS_A_SECOND = 60
TOKENS_A_WORD = 4 / 3
LENGTH_SPREAD = 0.15
SENTENCE_WORDS = (12, 24)
FAULTY_EVERY = 5
MOST_NOTES = 6
STOCK_PHRASE, BAD_JOIN = "Experts say that ", "As noted, "
COPIED_RUN = 18  # words of a passage in a row, which is short of what counts as copying
UNLIMITED = {"questions": 12, "outline": 5, "title": 8, "closing_heading": 4, "subheading": 5}
"""The words in a line, where the prompt gives no figure and a sentence would be too long."""


def tokens(text: str) -> int:
    return round(len(text.split()) * TOKENS_A_WORD)


def prompt_of(asked: Asked) -> str:
    """Without the markers by which the scripted server knows a prompt."""
    return re.sub(r"\n@@ \{.*", "", asked.text)


def paced_server() -> ScriptedServer:
    """Each request in its `requests` gains its `output_tokens`, and the moment it was `sent`."""

    def answer(asked: Asked) -> Response:
        asked.sent, text = time.monotonic(), PacedAuthor(asked).reply()
        asked.output_tokens = tokens(text)
        seconds = FIRST_TOKEN_SECONDS + asked.output_tokens / TOKENS_A_SECOND
        time.sleep(max(0, asked.sent + seconds - time.monotonic()))
        usage = {"prompt_tokens": tokens(asked.text), "completion_tokens": tokens(text)}
        response = completion(text, usage=usage)
        if asked.kind == "agent_goal" and asked.body.get("tools"):
            response.body["choices"][0]["message"] |= {"content": "", "tool_calls": _search(asked)}
        return response

    (server := ScriptedServer()).on("*", answer)
    return server


def _search(asked: Asked) -> list[dict]:
    name = asked.body["tools"][0]["function"]["name"]
    query = json.dumps({"query": re.findall(r"Question: (.*)", asked.text)[-1]})
    return [{"id": "1", "type": "function", "function": {"name": name, "arguments": query}}]


class PacedAuthor:
    def __init__(self, asked: Asked) -> None:
        self._asked, self._values, self._prompt = asked, asked.values, prompt_of(asked)
        self._task = re.sub(r"\n@@ \{.*", "", asked.body["messages"][-1]["content"] or "")
        self._random = random.Random(asked.identity)
        self._nonsense = Author(asked.identity, "sentence")
        observed = re.findall(r'^\[\d+\] "(.*)"', self._prompt, re.M)
        self._shown = self._values.get("passages") or observed
        self._facts = list(dict.fromkeys(fact for text in self._shown for fact in _sentences(text)))
        # With sources, a plan is made of their words, or nothing would be found for it.
        self._digest = re.findall(r"^- (.{40,})", asked.prefix, re.M)
        self._topic = "".join(re.findall(r"^Topic: (.*)", self._prompt, re.M)[:1])

    def reply(self) -> str:
        kind, count = self._asked.kind, self._values.get("count", 0)
        match kind:
            case "questions":
                return _numbered(f"{self._about_the_topic()}?" for _ in range(count))
            case "outline":
                lines = self._random.sample(self._digest, min(count, len(self._digest)))
                lines += [self._line() for _ in range(count - len(lines))]
                return _numbered(_first(self._limit(), line) for line in lines)
            case "points":
                self._facts.sort(key=lambda fact: len(fact.split()) > self._limit())
                return _numbered(f"{self._line()}." for _ in range(count))
            case "section" | "paragraph" | "introduction" | "conclusion":
                return self._prose()
            case "unmarked":  # a baseline's request
                return self._paragraph("", self._limit())
            case "joins":
                return self._notes()
            case "rewrite" | "repair" | "paraphrase":
                sentence = re.findall(r"^(?:Sentence|Second): (.*)", self._task, re.M)[0]
                mended = sentence.replace(STOCK_PHRASE, "").replace(BAD_JOIN, "")
                return _capitalised(mended if mended != sentence else f"Often {sentence}")
            case "figure_points" | "figure_steps":
                sentences = _sentences(self._task)[:count]
                return _numbered(_first(self._limit(), sentence) for sentence in sentences)
            case "claim":
                return f"{self._paragraph('', 30)} Answer: yes"
            case "agent_observation" | "agent_note" | "agent_merge" | "agent_refine":
                self._facts = self._facts or _sentences(self._task)
                return " ".join(f"{self._sentence()[:-1]} [1]." for _ in range(3))
            case "agent_gaps":
                # Every other question has one gap.
                has_gap = "Already tried" not in self._task and self._random.random() < 0.5
                question = "".join(re.findall(r"asks: (.*)\?", self._task))
                return f"1. {_first(8, question)} {self._words(4)}?" if has_gap else "NONE"
            case "agent_critique":
                return f"{self._line()}. PURSUE"
            case "vote" | "restates" | "mended" | "figure_places" | "description":
                return self._asked.reply()
            case _:
                return self._line()

    def _limit(self) -> int:
        stated = re.findall(r"(under|at most|about) (\d+) words", self._task)
        stated.sort(key=lambda limit: limit[0] != "about")  # a section's, not its paragraphs'
        if not stated:
            return UNLIMITED.get(self._asked.kind) or self._random.randint(*SENTENCE_WORDS)
        return int(stated[0][1]) - (stated[0][0] == "under")

    def _words(self, count: int) -> str:
        return _first(count, " ".join(self._nonsense.reply()[:-1] for _ in range(4)).lower())

    def _line(self, words: int = 0) -> str:
        words = words or self._limit()
        return _capitalised(self._retold(words) if self._facts else self._words(words))

    def _retold(self, most: int) -> str:
        words = _first(most, self._facts.pop(0)).split()
        runs = (" ".join(words[at : at + COPIED_RUN]) for at in range(0, len(words), COPIED_RUN))
        return " indeed ".join(runs)

    def _about_the_topic(self) -> str:
        start = self._random.sample(self._topic.split(), len(self._topic.split()) * 2 // 3)
        return _capitalised(_first(self._limit(), f"{' '.join(start)} {self._words(12)}"))

    def _sentence(self) -> str:
        whole = len(self._facts[0].split()) if self._facts else 0
        return f"{self._line(whole or self._random.randint(*SENTENCE_WORDS))}."

    def _prose(self) -> str:
        words = self._limit() * self._random.uniform(1 - LENGTH_SPREAD, 1 + LENGTH_SPREAD)
        points = self._values["points"] or [""]
        # Backwards, or neighbours would make one copied run; and none that is a point already.
        self._facts = [f for f in self._facts[::-1] if _first(5, f) not in self._asked.prefix]
        blocks = [
            self._paragraph(point, words / len(points), self._fault(point)) for point in points
        ]
        if "###" in self._task:
            at = 0 if "Begin with a ###" in self._task else len(blocks) // 2
            blocks.insert(at, f"### {_capitalised(self._words(5))}")
        return "\n\n".join(blocks)

    def _paragraph(self, opening: str, words: float, fault: str = "") -> str:
        sentences = [text for text in (opening, fault) if text]
        own = " ".join(text for text in self._shown if _first(4, opening) in text)
        self._facts.sort(key=lambda fact: fact not in own)
        while len(" ".join(sentences).split()) < words - sum(SENTENCE_WORDS) / 4:
            sentences.append(self._sentence())
        return " ".join(sentences) or self._sentence()

    def _fault(self, point: str) -> str:
        """The sentence that spoils a point's paragraph, if it is that one's turn."""
        planned = re.findall(r"^   - (.*)", self._asked.prefix, re.M)
        # The introduction, the conclusion and an added paragraph are not planned, and draw lots.
        is_planned = self._asked.kind == "section"
        place = planned.index(point) if is_planned else self._random.randrange(2 * FAULTY_EVERY)
        if place % FAULTY_EVERY:
            return ""
        if (turn := place // FAULTY_EVERY) % 3 == 2:
            return planned[turn]
        sentence = self._sentence()
        return (STOCK_PHRASE, BAD_JOIN)[turn % 3] + sentence[0].lower() + sentence[1:]

    def _notes(self) -> str:
        quoted = int(re.findall(r"first (\d+) words", self._task)[0])
        text = self._prompt
        if "in those two only" in self._task:
            first, *_, last = self._task.split("\n## ")
            text = first + last
        faulty = re.findall(rf"{BAD_JOIN}.*", text)[:MOST_NOTES]
        notes = (f"join | {_first(quoted, text)} | {self._line()}" for text in faulty)
        return "\n".join(notes) or "NONE"


def _sentences(text: str) -> list[str]:
    whole = re.findall(r"(?:^|(?<=[.:] ))[A-Z][^\n]*?\.(?=\s|$)", text, re.M)
    return [found for found in whole if found.count(" ") > 6 and "://" not in found]


def _first(count: int, text: str) -> str:
    return " ".join(text.split()[:count]).rstrip(".,;:")


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _numbered(items) -> str:
    return "\n".join(f"{number}. {item}" for number, item in enumerate(items, 1))
