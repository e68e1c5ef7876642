"""The checks, by name. Each is a module with a NAME and a `check(subject)`."""

from collections.abc import Callable, Iterable, Mapping

from sayonce.domain.finding import Finding
from sayonce.editing.checks import (
    avoided_topic,
    chat_leftover,
    closing_summary,
    defined_twice,
    description,
    heading_case,
    house_terms,
    invented_link,
    joins,
    keyword,
    length,
    long_copy,
    long_paragraph,
    long_section,
    machine_tell,
    misplaced_point,
    missing_point,
    placeholder,
    restatement,
    same_opening,
    stub_paragraph,
    thin_evidence,
    title,
    unsupported_claim,
    voice,
)
from sayonce.editing.subject import Subject
from sayonce.errors import SayonceError, unknown_name

Check = Callable[[Subject], Iterable[Finding]]

# Where two findings overlap, the earlier check is patched first: cut before polishing.
CHECKS: dict[str, Check] = {
    module.NAME: module.check
    for module in (
        chat_leftover,
        placeholder,
        avoided_topic,
        unsupported_claim,
        misplaced_point,
        restatement,
        defined_twice,
        closing_summary,
        invented_link,
        long_copy,
        house_terms,
        machine_tell,
        heading_case,
        long_paragraph,
        stub_paragraph,
        joins,
        same_opening,
        voice,
        missing_point,
        length,
        thin_evidence,
        long_section,
        title,
        description,
        keyword,
    )
}


def switched_on(switches: Mapping[str, bool]) -> list[str]:
    for name in switches:
        if name not in CHECKS:
            raise SayonceError(f"Bad setting: {unknown_name('check', name, CHECKS)}")
    return [name for name in CHECKS if switches.get(name, True)]


def run_checks(subject: Subject, names: Iterable[str]) -> list[Finding]:
    return [finding for name in names for finding in CHECKS[name](subject)]
