"""What the blog has said or is going to, and what its articles left open."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sayonce.archive import NEAR_DUPLICATE, Archive
from sayonce.domain.evidence import RESEARCH, Dossier
from sayonce.domain.job import Job
from sayonce.domain.plan import Plan
from sayonce.domain.revision import PLAN
from sayonce.errors import SayonceError
from sayonce.publishing.sitemap import Sitemap
from sayonce.publishing.targets import choose_targets, open_target
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder

log = logging.getLogger(__name__)

_SAME_SUBJECT = 0.6
"""With the objective taken out, since it makes all of one blog's titles alike."""
_RELATED = 0.2
_ARTICLES_READ = 3
_ANSWERED = 0.45  # with the article's topic taken out


class Gap(NamedTuple):
    """A question that an article's plan or research raised, and its text does not answer."""

    title: str
    question: str


@dataclass(frozen=True)
class Memory:
    jobs: Jobs
    archive: Archive
    embedder: Embedder
    objective: str

    def covering(self, topic: str, titles: Sequence[str]) -> str:
        """The title that covers the topic already: an article's, or one of those given."""
        if titles:
            alike = self.embedder.similarities([topic], titles)[0] / NEAR_DUPLICATE
            within = self.embedder.similarities_within(self.objective, [topic], titles)[0]
            if (scores := alike.clip(min=within / _SAME_SUBJECT)).max() >= 1:
                return titles[int(scores.argmax())]
        for earlier in islice(self.archive.like(topic, _RELATED), _ARTICLES_READ):
            headings = [part.heading for part in self.archive.text_of(earlier.id).parts[1:]]
            subjects = [earlier.title, self.jobs.get(earlier.id).brief.topic, *headings]
            within = self.embedder.similarities_within(self.objective, [topic], subjects)
            if earlier.similarity >= NEAR_DUPLICATE or within.max() >= _SAME_SUBJECT:
                return earlier.title
        return ""

    def gaps(self, job: Job) -> list[Gap]:
        """The widest first."""
        stored = self.jobs.revisions(job.id)
        raised: list[str] = []
        if research := stored.latest(RESEARCH):
            raised += Dossier.model_validate_json(research.text).unanswered
        if planned := stored.latest(PLAN):
            raised += Plan.model_validate_json(planned.text).questions
        text = self.archive.text_of(job.id)
        said = [*(part.heading for part in text.parts[1:]), *(s.text for s in text.sentences)]
        raised = list(dict.fromkeys(raised))
        answered = self.embedder.similarities_within(job.brief.topic, raised, said)
        ranked = sorted(zip(answered.max(axis=1, initial=0), raised, strict=True))
        return [Gap(job.title, question) for score, question in ranked if score < _ANSWERED]


def live_titles(targets: Sequence[str], settings: Settings) -> Iterator[str]:
    """Of the posts at the targets, whoever wrote them. One that is down stops no round."""
    for name in targets:
        try:
            choose_targets([name], settings)
            with open_target(name, settings) as destination:
                sitemap = destination.target.sitemap
                pages = list(Sitemap(sitemap).pages() if sitemap else destination.pages())
        except SayonceError as error:
            log.warning("The posts at %s are left out of this round: %s", name, error)
        else:
            yield from (page.title or page.slug.replace("-", " ") for page in pages)
