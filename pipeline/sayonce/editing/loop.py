"""The patch loop: check, patch what has a finding, keep the patches that hold, and go again."""

from collections import defaultdict
from collections.abc import Awaitable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from sayonce.domain.finding import Edit, Finding, Patch, Round
from sayonce.editing.checks import joins, length, restatement, run_checks, unsupported_claim
from sayonce.editing.claims import check_claims, claimed
from sayonce.editing.framing import with_frame
from sayonce.editing.judging import judge_pairs
from sayonce.editing.overlap import measure_overlap
from sayonce.editing.patching import Extend, patch_by_model, patch_in_code
from sayonce.editing.read_through import Scope, followed, read_through
from sayonce.editing.subject import Subject
from sayonce.editing.vetting import compatible, vetted
from sayonce.llm.backend import Message
from sayonce.llm.gateway import Gateway
from sayonce.llm.together import both, together
from sayonce.text.sentences import split_sentences
from sayonce.text.words import plain

_TRIES = 3
_LAST_ROUNDS = 3
_CODE_PASSES = 4  # in a row; a cut can uncover the next finding


class Editor:
    def __init__(
        self,
        gateway: Gateway,
        subject: Subject,
        checks: Sequence[str],
        extend: Extend | None = None,
        protected: Collection[int] = (),
    ) -> None:
        """Without `extend` nothing is added. Blocks whose ids are `protected` stay as they are."""
        self._gateway = gateway
        self._subject = subject
        self._checks = checks
        self._extend = extend
        self._protected = protected
        self._rounds: list[Round] = []
        self._passes = 0
        self._checked: tuple[Subject, list[Finding]] | None = None
        self._lessons: dict[tuple[str, int, str, str], list[str]] = defaultdict(list)

    async def edit(self, rounds: int) -> Edit:
        """`rounds` caps the passes that the model writes in. Passes in code cost nothing."""
        draft = self._subject
        if rounds:
            await self._patch_in_code()
            self._heed(await self._read(self._subject, "whole"), self._subject)
        return await self._finish(rounds, draft)

    async def edit_unframed(
        self, rounds: int, framed: Awaitable[Subject], body: Message | None
    ) -> Edit:
        """`edit`, begun while the introduction and conclusion are still being written.

        `framed` gives the same draft with them, and `body` is what their writer is shown.
        """
        if not rounds:
            self._subject = await framed
            return await self._finish(rounds, self._subject)

        async def read_ends() -> tuple[Subject, list[Finding]]:
            return (draft := await framed), await self._read(draft, "ends", body)

        _, (draft, notes) = await both(self._edit_body(rounds - 1, body), read_ends())
        self._subject, self._protected = with_frame(self._subject, draft), ()
        await self._patch_in_code()
        self._heed(notes, draft)
        return await self._finish(rounds, draft)

    async def _edit_body(self, rounds: int, body: Message | None) -> None:
        draft = self._subject
        first, *_, last = draft.document.parts
        self._protected = {block.id for block in (*first.blocks, *last.blocks)}
        notes, _ = await both(self._read(draft, "body", body), self._patch_in_code())
        self._heed(notes, draft)
        await self._make_passes(rounds)

    async def _finish(self, rounds: int, draft: Subject) -> Edit:
        if rounds:
            await self._make_passes(rounds)
            await self._make_up_length()
        findings = sorted(await self._check(), key=lambda finding: finding.line)
        return Edit(
            markdown=self._subject.document.source,
            rounds=tuple(self._rounds),
            open_findings=tuple(findings),
            overlap_before=measure_overlap(replace(draft, verdicts=self._subject.verdicts)),
            overlap_after=measure_overlap(self._subject),
            claims=tuple(self._subject.claims[text] for text in self._claimed()),
        )

    async def _make_passes(self, most: int) -> None:
        while self._passes < most:
            if not await self._patch_by_model(f"edit/{self._passes + 1}", self._extend):
                break
            self._passes += 1
            await self._patch_in_code()

    async def _read(
        self, subject: Subject, scope: Scope, body: Message | None = None
    ) -> list[Finding]:
        if joins.NAME not in self._checks or self._gateway.judge.small:
            return []
        return await read_through(self._gateway.judge, subject, scope, body)

    def _heed(self, notes: Iterable[Finding], read: Subject) -> None:
        notes = (*self._subject.read_through, *followed(notes, read, self._subject))
        self._subject = replace(self._subject, read_through=notes)

    async def _make_up_length(self) -> None:
        """An article that is still far short has run out of points, so come at it another way."""
        if self._extend is None or length.NAME not in self._checks or self._subject.grounds:
            return
        for side in range(_LAST_ROUNDS):
            if not any(f.serious and f.words for f in length.check(self._subject)):
                return
            await self._patch_by_model(f"edit/length-{side + 1}", partial(self._extend, side=side))
            await self._patch_in_code()

    async def _check(self) -> list[Finding]:
        if self._checked and self._checked[0] is self._subject:
            return self._checked[1]
        judged = len(self._subject.verdicts)
        if restatement.NAME in self._checks:
            verdicts = await judge_pairs(self._gateway.judge, self._subject, self._protected)
            self._subject = replace(self._subject, verdicts=verdicts)
        await self._check_claims(self._claimed())
        findings = run_checks(self._subject, self._checks)
        if len(self._subject.verdicts) == judged:  # a new verdict may uncover another pair
            self._checked = self._subject, findings
        return findings

    def _claimed(self) -> list[str]:
        sentences = (s for s in claimed(self._subject) if s.block.id not in self._protected)
        return list(dict.fromkeys(sentence.text for sentence in sentences))

    async def _check_claims(self, sentences: Iterable[str]) -> None:
        if grounds := self._subject.grounds:
            known = self._subject.claims
            new = await check_claims(
                self._gateway, grounds, (s for s in sentences if s not in known)
            )
            self._subject = replace(self._subject, claims={**known, **new})

    async def _keeping_support(self, patches: list[Patch]) -> list[Patch]:
        """A new sentence is checked before it is kept, so that no rewrite loses a footnote."""

        def sentences(text: str) -> list[str]:
            return list(map(plain, split_sentences(text, self._subject.document.language)))

        rewrites = [patch for patch in patches if patch.old and not patch.lesson]
        await self._check_claims(text for patch in rewrites for text in sentences(patch.new))
        cited = {claim.text for claim in self._subject.claims.values() if claim.supported}
        losing = {
            patch
            for patch in rewrites
            if cited.intersection(sentences(patch.old)) and cited.isdisjoint(sentences(patch.new))
        }
        lesson = "Keep exactly the original's facts."
        return [patch.but(lesson=lesson) if patch in losing else patch for patch in patches]

    async def _patch_in_code(self) -> None:
        for _ in range(_CODE_PASSES * (2 if self._subject.grounds else 1)):
            findings = await self._check()
            patches = [patch for f in self._open(findings) if (patch := self._in_code(f))]
            if not patches:
                return
            # These go first, or a sentence might be cut for repeating one that goes too.
            unsupported = [p for p in patches if p.finding.check == unsupported_claim.NAME]
            self._settle(findings, unsupported or patches)

    async def _patch_by_model(self, step: str, extend: Extend | None) -> bool:
        findings = await self._check()
        # One rewrite of a sentence at a time; a second would be paid for and thrown away.
        chosen: dict[tuple[int, str, str], Finding] = {}
        for finding in self._open(findings):
            if not self._in_code(finding):
                chosen.setdefault((finding.block, finding.quote, finding.replacement), finding)
        patches = await together(
            patch_by_model(
                self._gateway,
                f"{step}/{number}",
                self._subject,
                finding,
                tuple(self._lessons_on(finding)),
                extend,
            )
            for number, finding in enumerate(chosen.values())
        )
        if patches:
            self._settle(findings, await self._keeping_support(patches))
        return bool(patches)

    def _open(self, findings: list[Finding]) -> list[Finding]:
        """Those that are still worth a try."""
        return [
            finding
            for finding in findings
            if finding.remedy != "none"
            and finding.block not in self._protected
            and (len(self._lessons_on(finding)) < _TRIES or finding.words)
        ]

    def _in_code(self, finding: Finding) -> Patch | None:
        lessons = self._lessons_on(finding)
        patch = patch_in_code(self._subject, finding, lessons, self._gateway.small)
        return None if patch and patch.lesson in lessons else patch

    def _lessons_on(self, finding: Finding) -> list[str]:
        return self._lessons[finding.check, finding.block, finding.quote, finding.replacement]

    def _settle(self, findings: list[Finding], patches: list[Patch]) -> None:
        before = self._subject
        patches = compatible(before.document, patches)
        self._subject, patches = vetted(before, self._checks, findings, patches)
        for patch in patches:
            if patch.lesson:
                self._lessons_on(patch.finding).append(patch.lesson)
        self._rounds.append(Round(patches=tuple(patches)))
