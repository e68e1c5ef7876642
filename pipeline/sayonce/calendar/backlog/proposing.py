"""Asks for topics, and keeps those that are on the objective and that nothing covers."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from sayonce.calendar.backlog.memory import Gap, Memory
from sayonce.llm.desk import Desk
from sayonce.llm.replies import read_list
from sayonce.llm.together import together
from sayonce.text.coverage import strays_into
from sayonce.text.words import capitalised, count_words

_ASKED_AT_ONCE = 3
_WAVES = 3
_EACH = 5
_RECENT_ARTICLES = 5
_SHOWN = 60
_SHOWN_WORDS = 16
_WORDS = range(3, 19)
_ON_OBJECTIVE = 0.2
_ONLY_THE_OBJECTIVE = 0.7


class Proposal(NamedTuple):
    topic: str
    reason: str


@dataclass
class Proposer:
    desk: Desk
    """Its brief's topic is the objective."""
    memory: Memory
    published: Sequence[str]
    """Titles, the newest first."""
    planned: Sequence[str]
    """Topics in the calendar and the backlog, the rejected ones too."""
    chance: random.Random
    dropped: dict[str, str] = field(default_factory=dict)
    """From each topic to why."""

    async def propose(self, wanted: int) -> list[Proposal]:
        kept: list[Proposal] = []
        leads = enumerate(self._leads())
        for _ in range(_WAVES):
            lists = await together(self._ask(*lead) for lead in islice(leads, _ASKED_AT_ONCE))
            for proposal in filter(None, chain(*zip_longest(*lists))):
                if proposal.topic in (topics := [topic for topic, _ in kept]):
                    continue
                if fault := self._fault(proposal.topic, topics):
                    self.dropped[proposal.topic] = fault
                else:
                    kept.append(proposal)
                if len(kept) == wanted:
                    return kept
        return kept

    def _leads(self) -> Iterator[Gap | None]:
        """What an article left open, in turn with the objective alone."""
        recent = islice(self.memory.archive.newest(), _RECENT_ARTICLES)
        gaps = [gap for job in recent for gap in self.memory.gaps(job)[:_EACH]]
        self.chance.shuffle(gaps)
        for gap in gaps:
            yield from (gap, None)
        while True:
            yield None

    async def _ask(self, number: int, gap: Gap | None) -> list[Proposal]:
        desk = self.desk
        most = min(_SHOWN, desk.gateway.context_tokens // 200)
        topics = await desk.gateway.try_ask(
            "backlog/topics",
            desk.system("backlog"),
            desk.gateway.user(
                "backlog_topics",
                objective=desk.brief.topic,
                count=_EACH,
                gap=gap,
                side=self.chance.randrange(1000),
                published=list(map(shortened, self.published[:most])),
                planned=list(map(shortened, self.planned[:most])),
            ),
            shape=desk.list_shape(_EACH, 18, temperature=0.9),
            read=read_list,
            sample=number,
        )
        reason = f"“{gap.title}” left open: {gap.question}" if gap else "From the objective."
        return [Proposal(self._tidied(topic), reason) for topic in topics or []]

    def _tidied(self, topic: str) -> str:
        if self.desk.gateway.small:  # it promises a number that no article would keep
            topic = re.sub(r"^(?:the )?(?:top )?\d+ (?=\w)", "", topic, flags=re.IGNORECASE)
        return capitalised(topic.strip().rstrip("."))

    def _fault(self, topic: str, kept: Sequence[str]) -> str:
        brief, embedder = self.desk.brief, self.desk.embedder
        if count_words(topic) not in _WORDS:
            return "is no title"
        if (nearness := embedder.closest(topic, [brief.topic])) < _ON_OBJECTIVE:
            return "is off the objective"
        if nearness >= _ONLY_THE_OBJECTIVE:
            return "only repeats the objective"
        if subject := strays_into(brief.avoid, topic, embedder):
            return f"strays into {subject}"
        title = self.memory.covering(topic, [*self.published, *self.planned, *kept])
        return title and f"is covered by “{title}”"


def shortened(title: str) -> str:
    return " ".join(title.split()[:_SHOWN_WORDS])
