"""The questions that only a language model can answer."""

import re
from collections.abc import Iterator
from functools import partial

from sayonce.domain.finding import Finding, Patch
from sayonce.editing.checks import joins, restatement
from sayonce.editing.subject import Subject
from sayonce.llm.backend import Message, Reply
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_yes
from sayonce.llm.together import together
from sayonce.llm.windows import windows

_YES_OR_NO = Shape(8, temperature=0, stop=(".", ",", "\n"))
_NOTES = Shape(400, temperature=0)
_TASK_AND_NOTES = 900  # tokens
_NOTE = re.compile(r"(join|contradiction|term|voice)\W*\|(.+)\|(.+)", re.IGNORECASE)
_FEWEST_QUOTED_CHARACTERS = 15


async def judge_pairs(gateway: Gateway, subject: Subject) -> dict[tuple[str, str], bool]:
    """The subject's verdicts, with one for each borderline pair that lacked it."""
    pairs = {
        pair.texts: pair
        for pair in restatement.suspect_pairs(subject)
        if not pair.certain and pair.texts not in subject.verdicts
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


async def read_through(
    gateway: Gateway, subject: Subject, shown: Message | None = None
) -> tuple[Finding, ...]:
    """One read of the whole text, in windows if it must be, that returns findings only.

    `shown` has the text already, and opens other requests too, so a server may have it cached.
    """
    blocks = subject.document.blocks
    text = "".join(block.source for block in blocks if block.kind != "front_matter")
    task = partial(gateway.user, "joins", unframed=bool(subject.unwritten))
    if shown and gateway.room(shown, reply_tokens=_TASK_AND_NOTES) >= 0:
        prompts = [[shown, task(text="")]]
    else:
        room = gateway.context_tokens - _TASK_AND_NOTES
        prompts = [[task(text=window)] for window in windows(text, room)]
    replies = await together(
        gateway.ask("edit/joins", *prompt, shape=_NOTES, read=lambda reply: reply, sample=number)
        for number, prompt in enumerate(prompts)
    )
    found = {finding.quote: finding for reply in replies for finding in _notes(subject, reply)}
    return tuple(found.values())


def _notes(subject: Subject, reply: Reply) -> Iterator[Finding]:
    """A note counts only if its quotation is really in the text."""
    for line in reply.text.splitlines()[: -1 if reply.cut_off else None]:
        if not (note := _NOTE.search(line)):
            continue
        kind, quote = note[1].lower(), note[2].strip(' "“”*.…')
        quoted = [s for s in subject.document.sentences if quote in s.text or quote in s.source]
        if quoted and len(quote) >= _FEWEST_QUOTED_CHARACTERS:
            yield subject.finding(
                joins.NAME,
                quoted[-1],
                f"{kind}: {note[3].strip()}",
                serious=kind == "contradiction",
                remedy="rewrite",
            )


async def join_is_mended(gateway: Gateway, step: str, patch: Patch) -> bool:
    question = gateway.user("mended", patch=patch)
    return await ask_yes_or_no(gateway, f"{step}/verify", question)


async def ask_yes_or_no(gateway: Gateway, step: str, question: Message) -> bool:
    """No answer counts as no."""
    return bool(await gateway.try_ask(step, question, shape=_YES_OR_NO, read=read_yes))
