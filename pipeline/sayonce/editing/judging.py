"""The questions that only a language model can answer."""

from collections.abc import Collection

from sayonce.domain.finding import Patch
from sayonce.editing.checks import restatement
from sayonce.editing.subject import Subject
from sayonce.llm.backend import Message
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_yes
from sayonce.llm.together import together

_YES_OR_NO = Shape(8, temperature=0, stop=(".", ",", "\n"))


async def judge_pairs(
    gateway: Gateway, subject: Subject, protected: Collection[int]
) -> dict[tuple[str, str], bool]:
    """The subject's verdicts, with one for each borderline pair that lacked it and may be cut."""
    pairs = {
        pair.texts: pair
        for pair in restatement.suspect_pairs(subject)
        if not pair.certain
        and pair.texts not in subject.verdicts
        and pair.later.block.id not in protected
    }

    async def restates(pair: restatement.Pair) -> bool:
        if gateway.small and subject.grounds:
            return subject.grounds.repeats(pair.later.text, [pair.earlier.text])
        if gateway.small:
            return bool(subject.plan) or _safe_to_cut_unjudged(subject, pair)
        question = gateway.user("restates", earlier=pair.earlier.text, later=pair.later.text)
        return await ask_yes_or_no(gateway, "edit/judge", question)

    answers = await together(map(restates, pairs.values()))
    return {**subject.verdicts, **dict(zip(pairs, answers, strict=True))}


def _safe_to_cut_unjudged(subject: Subject, pair: restatement.Pair) -> bool:
    """A small model cannot judge. Our own draft can spare a sentence, but a person's may not."""
    return (
        pair.earlier.section != pair.later.section
        and subject.embedder.closest(pair.later.text, [pair.earlier.text]) >= restatement.BORDERLINE
        and not restatement.differs_in_fact(pair.earlier, pair.later)
    )


async def join_is_mended(gateway: Gateway, step: str, patch: Patch) -> bool:
    question = gateway.user("mended", patch=patch)
    return await ask_yes_or_no(gateway, f"{step}/verify", question)


async def ask_yes_or_no(gateway: Gateway, step: str, question: Message) -> bool:
    """No answer counts as no."""
    return bool(await gateway.try_ask(step, question, shape=_YES_OR_NO, read=read_yes))
