"""report.html: how an article was planned, edited and paid for."""

from collections.abc import Sequence

from sayonce.domain.evidence import Dossier
from sayonce.domain.finding import Edit
from sayonce.domain.plan import Plan
from sayonce.domain.record import Call, Record
from sayonce.rendering.report_diff import word_diff
from sayonce.rendering.report_evidence import evidence
from sayonce.rendering.report_heat import BANDS, heat_map
from sayonce.rendering.report_timeline import timeline
from sayonce.rendering.report_tree import forks
from sayonce.rendering.report_units import clock, counted, dollars, duration
from sayonce.templating import Templates


def render_report(
    record: Record,
    plan: Plan,
    edit: Edit,
    calls: Sequence[Call],
    templates: Templates,
    dossier: Dossier | None = None,
) -> str:
    return templates.render(
        "pages/report.html",
        record=record,
        plan=plan,
        findings=sorted(edit.open_findings, key=lambda found: (not found.serious, found.line)),
        evidence=evidence(dossier, edit) if dossier else None,
        forks=forks(plan.tree),
        before=heat_map(edit.overlap_before),
        after=heat_map(edit.overlap_after),
        bands=BANDS,
        rounds=edit.rounds,
        timeline=timeline(calls),
        word_diff=word_diff,
        clock=clock,
        counted=counted,
        dollars=dollars,
        duration=duration,
    )
