"""Makes the sentence after a cut stand alone, where that needs no rewriting. English only."""

import re

from sayonce.text.sentences import leans_back
from sayonce.text.words import capitalised

_CONNECTIVE = re.compile(r"(?:For (?:example|instance)|Additionally|Also|Similarly|However),\s+")
# Not the empty "It" of "It is hard to say" or "It takes time".
_PRONOUN = re.compile(
    r"(?:It(?! (?:is|was) (?:\w+ ){1,3}(?:to|that|when|if)\b| (?:takes|seems|helps to)\b)"
    r"|They|(?P<possessive>Its|Their))(?= )"
)
_SUBJECT = re.compile(
    r"(?:(?:At|In|Moreover|Furthermore|Overall)\b[^,]{0,30}, )?"
    r"(?!(?i:there|what|one|if|when|while)\b)(?P<name>(?:[\w-]+ ){0,3}?[\w-]+)(?:, [^,]+,)? "
    r"(?:is|has|(?P<plural>are|have)) "
)


def standing_alone(cut: str, survivor: str) -> str:
    """The survivor less its "For example", or with its "It" named. Empty if that won't do."""
    if connective := _CONNECTIVE.match(survivor):
        survivor = survivor[connective.end() :]
    pronoun, subject = _PRONOUN.match(survivor), _SUBJECT.match(cut)
    if pronoun and subject and bool(subject["plural"]) == pronoun[0].startswith("Th"):
        name = subject["name"]
        if pronoun["possessive"]:
            name += "'" if name.endswith("s") else "'s"
        survivor = name + survivor[pronoun.end() :]
    return "" if leans_back(survivor) else capitalised(survivor)
