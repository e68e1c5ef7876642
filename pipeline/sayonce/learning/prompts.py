"""Has DSPy choose worked examples for the prompt that asks whether a sentence is a restatement."""

import asyncio
import io
import json
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from random import Random
from typing import Any, NamedTuple

import dspy

from sayonce.editing.judging import ask_yes_or_no
from sayonce.errors import SayonceError
from sayonce.learning.pairs import Pair
from sayonce.llm.backend import Message
from sayonce.llm.gateway import Gateway
from sayonce.llm.together import together
from sayonce.templating import SHIPPED

_WITH_EXAMPLES = "learn/restates"
_CANDIDATES = 5
_MOST_EXAMPLES = 6


class Contest(NamedTuple):
    """The share of the held-out pairs that each prompt judges rightly."""

    before: float
    after: float
    held_out: int
    template: str


async def optimise(gateway: Gateway, pairs: Sequence[Pair]) -> Contest:
    """A third of the pairs supply examples, a third choose among them, and a third are held out."""
    mixed = sorted(Random(0).sample(pairs, len(pairs)), key=lambda pair: pair.restates)
    supply, choosing, held_out = (
        Random(0).sample(part, len(part)) for part in (mixed[n::3] for n in range(3))
    )
    examples = await asyncio.to_thread(_search, _Judge(gateway), supply, choosing)

    async def score(template: str) -> float:
        asked = (
            gateway.user(template, examples=examples, **pair.model_dump(exclude={"restates"}))
            for pair in held_out
        )
        verdicts = await together(_verdict(gateway, question) for question in asked)
        return sum(v == pair.restates for v, pair in zip(verdicts, held_out, strict=True)) / len(
            held_out
        )

    return Contest(
        await score("restates"), await score(_WITH_EXAMPLES), len(held_out), _template(examples)
    )


async def _verdict(gateway: Gateway, question: Message) -> bool:
    return await ask_yes_or_no(gateway, "learn/judge", question)


class _Judge(dspy.Adapter):  # type: ignore[misc]
    """Asks with our template and through our gateway, so what is scored is what will be used."""

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()
        self._gateway, self._loop = gateway, asyncio.get_running_loop()
        self.failure: SayonceError | None = None

    def __call__(
        self, lm: Any, lm_kwargs: Any, signature: Any, demos: list[Any], inputs: dict[str, str]
    ) -> list[dict[str, bool]]:
        question = self._gateway.user(_WITH_EXAMPLES, examples=_as_pairs(demos), **inputs)
        asked = asyncio.run_coroutine_threadsafe(_verdict(self._gateway, question), self._loop)
        try:
            return [{"restates": asked.result()}]
        except SayonceError as error:  # DSPy would bury it
            self.failure = error
            raise


def _search(judge: _Judge, supply: Sequence[Pair], choosing: Sequence[Pair]) -> list[Pair]:
    def dataset(pairs: Sequence[Pair]) -> list[Any]:
        return [dspy.Example(**pair.model_dump()).with_inputs("earlier", "later") for pair in pairs]

    chatter = io.StringIO()
    with (
        redirect_stdout(chatter),
        redirect_stderr(chatter),
        dspy.context(lm=dspy.BaseLM("gateway"), adapter=judge),
    ):
        dspy.disable_logging()
        search = dspy.BootstrapFewShotWithRandomSearch(
            lambda truth, guess, trace=None: truth.restates == guess.restates,
            max_bootstrapped_demos=_MOST_EXAMPLES // 2,
            max_labeled_demos=_MOST_EXAMPLES,
            num_candidate_programs=_CANDIDATES,
            max_errors=1,
        )
        try:
            program = dspy.Predict("earlier, later -> restates: bool")
            return _as_pairs(
                search.compile(program, trainset=dataset(supply), valset=dataset(choosing)).demos
            )
        finally:
            if judge.failure:
                raise judge.failure


def _as_pairs(demos: Sequence[Any]) -> list[Pair]:
    return [Pair(earlier=demo.earlier, later=demo.later, restates=demo.restates) for demo in demos]


def _template(examples: Sequence[Pair]) -> str:
    """The examples stand in it as data, so no sentence can act as a template."""
    data = json.dumps([pair.model_dump() for pair in examples], indent=2, ensure_ascii=False)
    body = (SHIPPED / "prompts" / f"{_WITH_EXAMPLES}.jinja").read_text("utf-8")
    return f"{{% set examples = {data} %}}\n{body}"
