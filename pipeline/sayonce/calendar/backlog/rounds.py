"""One round: propose, drop what is covered, reorder, and take the top topic."""

import datetime
import random
from dataclasses import dataclass, field
from itertools import islice

from sayonce.archive import Archive
from sayonce.calendar.backlog.memory import Memory, live_titles
from sayonce.calendar.backlog.proposing import Proposer
from sayonce.calendar.backlog.ranking import rank
from sayonce.calendar.settings import CalendarSettings
from sayonce.domain.entry import CALENDAR, WAITING, Entry
from sayonce.domain.moment import now
from sayonce.errors import SayonceError
from sayonce.llm.desk import Desk
from sayonce.llm.roles import open_gateway
from sayonce.settings import Settings
from sayonce.store.entries import Entries
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder

_NEW_EACH_ROUND = 3
_RECENT_TITLES = 60


@dataclass
class Round:
    proposed: list[Entry] = field(default_factory=list)
    dropped: dict[str, str] = field(default_factory=dict)
    """From each topic to why."""
    taken: Entry | None = None

    @property
    def summary(self) -> str:
        counts = f"Proposed {len(self.proposed)}, and dropped {len(self.dropped)}."
        if self.taken:
            return f"{counts} Took “{self.taken.brief.topic}”, for {self.taken.due:%Y-%m-%d}."
        return f"{counts} Took none: `sayonce backlog list` shows what waits for approval."


async def run_round(jobs: Jobs, settings: Settings, calendar: CalendarSettings, name: str) -> Round:
    """`name` seeds it. Run again under the same name, it takes no second topic."""
    if not any(map(str.isalnum, calendar.backlog.objective)):
        raise SayonceError(
            "The backlog has no objective. Say what the blog is for in sayonce.toml, "
            'as objective = "..." under [calendar.backlog].'
        )
    entries, chance, job_id = Entries(jobs.database), random.Random(name), f"backlog-{name}"
    brief = calendar.brief_on(calendar.backlog.objective)
    with jobs.holding("backlog"), jobs.holding(job_id):
        known = [entry for entry in entries.at() if entry.brief.language == brief.language]
        if taken := next((entry for entry in known if entry.round == name), None):
            return Round(taken=taken)
        embedder = Embedder(brief.language, settings.cache)
        memory = Memory(jobs, Archive(jobs, embedder, brief.language), embedder, brief.topic)
        published = [job.title for job in islice(memory.archive.newest(), _RECENT_TITLES)]
        published = list(dict.fromkeys([*published, *live_titles(brief.publish_to, settings)]))
        dated = sorted((e for e in known if e.stage in CALENDAR), key=lambda e: e.due, reverse=True)
        scheduled = [entry.brief.topic for entry in dated]
        ideas = [entry.brief.topic for entry in known if entry.stage not in CALENDAR]
        memory.archive.remember([*published, *scheduled, *ideas])

        outcome = Round()
        waiting = _still_open(entries, memory, [*published, *scheduled], outcome)
        planning = settings.on(settings.models.plan)
        async with open_gateway(jobs, job_id, planning, chance.getrandbits(31)) as gateway:
            desk = Desk(brief, gateway, embedder, settings.style, voice=None)
            if (room := min(_NEW_EACH_ROUND, calendar.backlog.size - len(waiting))) > 0:
                proposer = Proposer(desk, memory, published, [*ideas, *scheduled], chance)
                outcome.proposed = [
                    Entry(stage="proposed", brief=brief.but(topic=topic), reason=reason)
                    for topic, reason in await proposer.propose(room)
                ]
                outcome.dropped |= proposer.dropped
            waiting += outcome.proposed
            topics = [entry.brief.topic for entry in waiting]
            order = await rank(desk, topics, scheduled or published)
        outcome.taken = _settle(entries, [waiting[at] for at in order], outcome, calendar, name)
    return outcome


def _still_open(entries: Entries, memory: Memory, titles: list[str], outcome: Round) -> list[Entry]:
    """A proposal that has been covered since goes. One that a person has approved stays."""
    waiting = []
    for entry in sorted(entries.at(*WAITING), key=lambda entry: entry.rank):
        if entry.stage == "proposed" and (title := memory.covering(entry.brief.topic, titles)):
            outcome.dropped[entry.brief.topic] = fault = f"is covered by “{title}”"
            entries.change(entry.id, stage="rejected", note=f"It {fault}.")
        else:
            waiting.append(entry)
    return waiting


def _settle(
    entries: Entries, ranked: list[Entry], outcome: Round, calendar: CalendarSettings, name: str
) -> Entry | None:
    """In one transaction, and by what is stored now: a person may have answered meanwhile."""
    with entries.changing(*WAITING) as stored:
        stored.update({entry.id: entry for entry in outcome.proposed})
        ids = [entry.id for entry in ranked if entry.id in stored]
        stored.update({key: stored[key].but(rank=place) for place, key in enumerate(ids, 1)})
        approved = [key for key in ids if stored[key].stage == "approved"]
        if not (eligible := approved if calendar.backlog.approve else approved or ids):
            return None
        top = stored[eligible[0]]
        brief = calendar.brief_on(top.brief.topic, publish_at=_first_slot(calendar).isoformat())
        stored[top.id] = top.but(stage="queued", brief=brief, round=name)
        return stored[top.id]


def _first_slot(calendar: CalendarSettings) -> datetime.datetime:
    """The first day that leaves the whole lead time for review."""
    earliest = calendar.local(now() + calendar.lead)
    day = earliest.date() + datetime.timedelta(days=earliest.time() > calendar.time)
    return calendar.local(datetime.datetime.combine(day, calendar.time))
