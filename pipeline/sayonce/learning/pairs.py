"""Labelled pairs of sentences: does the later one only restate the earlier?"""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from sayonce.errors import SayonceError, explain
from sayonce.text.files import MAX_POST_BYTES, read_text

FEWEST_OF_EACH = 6

Sentence = Annotated[str, Field(min_length=1), AfterValidator(lambda text: " ".join(text.split()))]


class Pair(BaseModel, frozen=True):
    earlier: Sentence
    later: Sentence
    restates: bool


def read_pairs(file: Path) -> list[Pair]:
    """From JSON Lines. A repeated pair counts once, or it could fall on both sides of a split."""
    pairs: dict[tuple[str, str], Pair] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(file, MAX_POST_BYTES)), 1):
        if not line.strip():
            continue
        try:
            pair = Pair.model_validate_json(line)
        except ValidationError as error:
            raise SayonceError(
                f"{file}, line {number}: {explain(error)}. Each line is JSON, as in "
                '{"earlier": "...", "later": "...", "restates": true}.'
            ) from error
        if pairs.setdefault((pair.earlier, pair.later), pair) != pair:
            raise SayonceError(f"{file}, line {number}: an earlier line gives the other label.")
    yes = sum(pair.restates for pair in pairs.values())
    if min(yes, len(pairs) - yes) < FEWEST_OF_EACH:
        raise SayonceError(
            f"{file} has {yes} restatements and {len(pairs) - yes} others. "
            f"It needs {FEWEST_OF_EACH} of each."
        )
    return list(pairs.values())
