"""English phrases that give a machine away, and that both drafting and editing look for."""

import re

CHAT_LEFTOVER = re.compile(
    r"""^\W*(?:sure|certainly|of\ course|absolutely)!
    |^\W*(?:(?:sure|certainly|of\ course),\ )?here(?:['’]s|\ is)\ (?:a|an|the|your)\ [\w\s-]{0,30}
        \b(?:paragraph|section|description|draft|article|introduction|conclusion|version)\b
    |\bas\ an\ ai(?:\ language\ model|\ assistant|,)
    |\bi\ hope\ (?:this|that)\ (?:helps|meets)
    |\blet\ me\ know\ if\ you(?:['’]d|\ would)?\ (?:like|need|want)
        \ (?:me|any\ (?:changes|edits|adjustments|revisions|more|further)|more|anything)
    |\bwould\ you\ like\ me\ to\b
    |^\W*word\ count:|^\(\d+\ words\)""",
    re.IGNORECASE | re.VERBOSE,
)

SIGNPOST = re.compile(
    r"""\b(?:th(?:is|e)\ (?:\w+\ )?(?:article|guide|post|essay)|we(?:['’]ll|\ will))\b""",
    re.IGNORECASE | re.VERBOSE,
)

# A source speaking of itself or as itself, or a model speaking of the source that it was shown.
SOURCE_TALK = re.compile(
    r"""\bthis\ (?:passage|document|page|text|chapter|section|paper|excerpt|manual|book|article)\b
    |\bthe\ (?:passage|excerpt|(?:document|text|article|author)\ (?:says|states|discusses|outlines
        |summari[sz]es|explains|describes|highlights|mentions|suggests|provides))\b
    |\b(?:table|chart|figure|example|list|shown|described|discussed|mentioned)\ (?:above|below)\b
    |\b(?:following|above)\ (?:table|chart|figure|example)|\b(?:section|chapter|figure)\ \d
    |(?-i:\b(?:I(?=[\ '’])|[Ww]e|[Oo]ur)\b)""",
    re.IGNORECASE | re.VERBOSE,
)

CLOSING_HEADING = re.compile(
    r"""\b(?:conclusions?|final\ (?:thoughts|words)|wrap(?:ping)?[\ -]up|takeaways|recap
    |bottom\ line|closing\ thoughts|in\ closing|fazit|conclusi[oó]n|conclusão)\b
    |^\W*(?:in\ )?(?:summary|zusammenfassung|resumen|résumé)\W*$""",
    re.IGNORECASE | re.VERBOSE,
)
