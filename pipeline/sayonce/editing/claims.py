"""Checks each sentence against the evidence. A doubtful one goes to a vote (self-consistency)."""

import asyncio
import re
from collections.abc import Iterable, Iterator

from sayonce.domain.evidence import Claim
from sayonce.editing.checks.unsupported_claim import objection
from sayonce.editing.subject import Subject
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Gateway, Shape, UnusableReplyError
from sayonce.llm.together import together
from sayonce.text.document import Sentence
from sayonce.text.grounds import Grounds

_JUDGEMENT = Shape(
    300, temperature=0.7, opening="Reasoning: The passage says that", stop=("\n\nPassage",)
)
_ANSWER = re.compile(r"answer(?: is)?\W+(yes|no)\b|^\W*(yes|no)\W*\Z", re.IGNORECASE | re.MULTILINE)


def claimed(subject: Subject) -> Iterator[Sentence]:
    """The sentences to check. A small model's opening and close are scene and advice, not fact."""
    if (grounds := subject.grounds) is None:
        return
    for sentence in subject.document.sentences:
        is_frame = subject.sourced_only and sentence.section in (0, subject.conclusion)
        if not is_frame or grounds.support.specifics(sentence.text).first:
            yield sentence


async def check_claims(
    gateway: Gateway, grounds: Grounds, sentences: Iterable[str]
) -> dict[str, Claim]:
    """`gateway` is the writer's, which leads to the judge's."""
    scales = asyncio.Semaphore(2)  # one finds its passages while the other is being read

    async def check(sentence: str) -> Claim:
        async with scales:
            claim = await weighed(gateway, grounds, sentence)
        return await _settled(gateway.judge, grounds, claim)

    return {claim.text: claim for claim in await together(map(check, dict.fromkeys(sentences)))}


async def vote(judge: Gateway, claim: Claim, votes: int) -> Claim:
    """It stops once the rest could not change the majority. A vote that is spoilt is a no."""
    question = judge.user("claim", claim=claim)
    cast: list[bool] = []
    needed = votes // 2 + 1
    while (to_win := needed - sum(cast)) > 0 and to_win <= votes - len(cast):
        to_lose = votes - len(cast) - to_win + 1
        answers = await together(
            judge.try_ask(
                "edit/claim", question, shape=_JUDGEMENT, read=_read_answer, sample=n, attempts=1
            )
            for n in range(len(cast), len(cast) + min(to_win, to_lose))
        )
        cast += map(bool, answers)
    supported = sum(cast) >= needed
    return claim.but(
        supported=supported, votes=tuple(cast), contradicted=claim.contradicted and not supported
    )


async def weighed(gateway: Gateway, grounds: Grounds, sentence: str) -> Claim:
    if results := grounds.calculated.get(sentence):
        return grounds.support.weigh_sum(sentence, results)
    return await asyncio.to_thread(grounds.support.weigh, sentence, joining=not gateway.small)


async def _settled(judge: Gateway, grounds: Grounds, claim: Claim) -> Claim:
    # The entailment model misses some fair inferences, so a capable judge hears an appeal.
    appeal = not judge.small and claim.entailment is not None and objection(grounds, claim)
    return await vote(judge, claim, grounds.votes) if claim.supported is None or appeal else claim


def _read_answer(reply: Reply) -> bool:
    if not (answers := _ANSWER.findall(reply.text)):
        raise UnusableReplyError("it reached no answer")
    return "".join(answers[-1]).lower() == "yes"
