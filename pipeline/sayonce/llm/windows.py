"""Works through text that is larger than a model's context."""

from collections.abc import Iterator
from functools import partial

from sayonce.llm.backend import estimate_tokens
from sayonce.llm.gateway import Gateway, Shape, UnusableReplyError
from sayonce.llm.replies import read_prose
from sayonce.llm.together import together

_SEAMS = ("\n## ", "\n\n", "\n", ". ", "。", " ")


def windows(text: str, tokens: int, seams: tuple[str, ...] = _SEAMS) -> Iterator[str]:
    """The whole text in pieces of at most `tokens`, parted at the coarsest seam that serves."""
    if estimate_tokens(text) <= tokens:
        yield text
        return
    first, *rest = text.split(seams[0]) if seams else list(text)
    window = ""
    for piece in [first, *("".join(seams[:1]) + piece for piece in rest)]:
        if window and estimate_tokens(window + piece) > tokens:
            yield from windows(window, tokens, seams[1:])
            window = ""
        window += piece
    yield from windows(window, tokens, seams[1:])


async def condense(gateway: Gateway, step: str, text: str, tokens: int, language: str) -> str:
    """The text itself if it fits in `tokens`, or else summaries of all its parts."""
    while (size := estimate_tokens(text)) > tokens:
        parts = list(windows(text, gateway.context_tokens // 2))
        allowance = min(max(80, tokens * 2 // 3 // len(parts)), gateway.context_tokens // 5)
        summaries = await together(
            gateway.ask(
                f"{step}/{size}",
                gateway.user("summary", text=part, words=allowance // 2),
                shape=Shape(allowance, temperature=0.3),
                read=partial(read_prose, language=language),
                sample=number,
            )
            for number, part in enumerate(parts)
        )
        text = "\n\n".join(summaries)
        if estimate_tokens(text) >= size:
            raise UnusableReplyError("The model's summaries grew no shorter. Use another model.")
    return text
