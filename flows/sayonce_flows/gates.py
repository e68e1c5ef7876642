"""Where a run waits for a person.

A suspended run has no process, and starts from the top when it is answered. Each answer is
filed under the digest of the text that was shown, so it is never found for any other text.
"""

import time
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import Abort, Pause
from prefect.input import RunInput, keyset_from_paused_state
from prefect.states import Suspended
from pydantic import Field, create_model

from sayonce.changes import change_article, change_plan
from sayonce.domain.revision import Revision, Verdict
from sayonce.errors import DeadEndError, SayonceError
from sayonce.folders import open_folder
from sayonce.llm.gateway import UnusableReplyError
from sayonce.run import Step
from sayonce.service.names import GATED_FILE, Decision, Gate, article_id, version_of
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce_flows.exhibits import Exhibits

_CHANGE = {"plan": change_plan, "article": change_article}
_MOST_ANSWERS = 200


class RejectedError(SayonceError):
    """A person turned the plan or the article down."""


class Answer(RunInput):
    decision: Decision = Field(title="Decision")
    comment: str = Field("", title="Comment", description="What should change, or why not.")
    version: str = ""


@dataclass(frozen=True)
class Gates:
    run: FlowRun
    jobs: Jobs
    settings: Settings
    exhibits: Exhibits
    step: Step

    @property
    def job_id(self) -> str:
        return article_id(self.run.id)

    async def show(self, gate: Gate) -> Revision:
        """The latest revision, with any edits that lie in this machine's folder."""
        folder = open_folder(self.jobs, self.jobs.get(self.job_id), self.settings)
        revision = folder.latest(GATED_FILE[gate])
        assert revision
        if gate == "plan":
            await self.exhibits.show_plan(folder.bundle.read_plan(revision.text))
        else:
            await self.exhibits.show_article(revision)
        return revision

    async def approved(self, gate: Gate) -> Revision:
        """Returns only with a revision that a person has approved. Otherwise the run suspends."""
        revision, remark = await self.show(gate), ""
        answer = await self._answer_on(gate, revision)
        if answer and answer.decision == "approve":
            self._record(revision, "approved", answer.comment)
            return revision
        if answer and answer.decision == "reject":
            self._record(revision, "rejected")
            raise RejectedError(f"The {gate} was rejected. {answer.comment}".strip())
        if answer:
            remark = await self._change(gate, revision, answer.comment)
            revision = await self.show(gate)
        self._record(revision, "waiting")
        if record := self.jobs.get(self.job_id).record:
            await self.exhibits.show_findings(record)
        await self.exhibits.show_waiting(gate)
        raise Pause(state=await self._suspend(gate, revision, remark))

    async def _change(self, gate: Gate, revision: Revision, request: str) -> str:
        """What to tell the reviewer. A request that fails leaves the gate open for another."""
        if not request.strip():
            return "Nothing changed, since the comment was empty."
        job = self.jobs.get(self.job_id)
        work = partial(_CHANGE[gate], self.jobs, job, self.settings, revision, request)
        try:
            await self.step(f"change the {gate}", work)
        except (UnusableReplyError, DeadEndError) as error:
            return f"Nothing changed: {error}"
        return "This is the text after your changes."

    async def _answer_on(self, gate: Gate, revision: Revision) -> Answer | None:
        """The last one. Prefect's own memory of answered pauses does not outlive a crash."""
        filed = await self.exhibits.client.filter_flow_run_input(
            self.run.id, f"suspended-{_subject(gate, revision)}-", _MOST_ANSWERS, set()
        )
        answers = [entry for entry in filed if entry.key.endswith("-response")]
        if not answers:
            return None
        return Answer.model_validate(max(answers, key=lambda entry: entry.key).decoded_value)

    async def _suspend(self, gate: Gate, revision: Revision, remark: str) -> State[Any]:
        """Prefect's own `suspend_flow_run` files the form after the state, so that a run killed
        in between would wait for ever, and refuse every answer.
        """
        version = version_of(revision)
        # With one permitted value, so that the server refuses a form opened on an earlier text.
        hint = "Names the text that was shown. Leave it as it is."
        pinned: Any = (Literal[version], Field(version, title="Version", description=hint))
        form = create_model("Answer", __base__=Answer, version=pinned)
        question = self.exhibits.render("question", gate=gate, revision=revision, remark=remark)
        waiting: State[Any] = Suspended(pause_key=f"{_subject(gate, revision)}-{time.time_ns()}")
        keys = keyset_from_paused_state(waiting)
        waiting.state_details.run_input_keyset = {str(part): key for part, key in keys.items()}
        await form.with_initial_data(description=question).asave(keys)
        client = self.exhibits.client
        if not ((state := (await client.read_flow_run(self.run.id)).state) and state.is_running()):
            raise Abort("A person has stopped the run.")
        # By force, since the server's own rule for a pause would delete the form.
        await client.set_flow_run_state(self.run.id, waiting, force=True)
        return waiting

    def _record(self, revision: Revision, outcome: Verdict, comment: str = "") -> None:
        self.jobs.revisions(self.job_id).review(revision.name, revision.number, outcome, comment)


def _subject(gate: Gate, revision: Revision) -> str:
    return f"{gate}-{version_of(revision)}"
