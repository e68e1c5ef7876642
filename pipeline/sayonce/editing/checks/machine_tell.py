"""Stock phrases that mark a text as a machine's."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.editing.swaps import swapped
from sayonce.text.sentences import masked

NAME = "machine-tell"

_UNSOURCED = r"(?:experts|studies|researchers) (?:say|agree|show|suggest|believe)\b"
# Each with its plain substitute, or None where the sentence has to be rewritten.
_TELLS = {
    re.compile(rf"\b{pattern}", re.IGNORECASE): substitute
    for pattern, substitute in {
        r"delve(?= (?:deeper )?into\b)": "go",
        r"delves(?= (?:deeper )?into\b)": "goes",
        r"delving(?= (?:deeper )?into\b)": "going",
        r"pivotal\b": "key",
        r"a (?:plethora|myriad) of\b": "many",
        r"a testament to\b": "proof of",
        r"in the realm of\b": "in",
        r"it(?:['’]s| is) (?:also )?(?:important to (?:note|remember)|worth noting) that ": "",
        r"in today['’]s [\w-]+ (?:\w+ )?(?:world|age|landscape), ": "",
        _UNSOURCED: None,
        r"(?:not|isn['’]t) (?:just|only|merely|about) [^.;]+[,;—] ?it['’]s": None,
        r"not (?:just|merely) [^.;,]+,? but\b": None,
        r"(?:rich )?tapestry of\b": None,
        r"game[- ]changer\b": None,
        r"ever-evolving\b": None,
    }.items()
}
_ATTRIBUTED = re.compile(r"\[\^|\]\(")


def check(subject: Subject) -> Iterator[Finding]:
    for sentence in subject.document.sentences:
        for pattern, substitute in _TELLS.items():
            if not (tell := pattern.search(masked(sentence.source))):
                continue
            message = (
                f"uses the stock phrase “{sentence.source[tell.start() : tell.end()].strip()}”"
            )
            if substitute is not None:
                plainer = swapped(sentence.source, pattern, substitute)
                yield subject.finding(
                    NAME, sentence, message, remedy="replace", replacement=plainer
                )
            elif not (
                re.match(_UNSOURCED, tell[0].lower()) and _ATTRIBUTED.search(sentence.source)
            ):
                yield subject.finding(NAME, sentence, message, remedy="rewrite")
