"""Talks to a Prefect server over its REST API."""

import base64
import os
import secrets
from dataclasses import dataclass
from itertools import count
from typing import Any, Self, cast

import httpx
from filelock import Timeout

from sayonce.errors import SayonceError
from sayonce.service.home import PASSWORD_VARIABLE, ServiceHome
from sayonce.service.names import (
    DEPLOYMENT,
    FLOW,
    Decision,
    Exhibit,
    Gate,
    article_id,
    artifact_key,
)

_PAGE = 200  # the most that Prefect returns


class UnreachableError(SayonceError):
    """The server is down, perhaps only for a restart."""


@dataclass(frozen=True)
class Run:
    id: str
    name: str
    state_type: str
    state_name: str
    message: str
    pause_key: str

    @classmethod
    def from_json(cls, run: dict[str, Any]) -> Self:
        state = run["state"]
        pause_key = state["state_details"].get("pause_key") or ""
        message = state["message"] or ""
        return cls(run["id"], run["name"], state["type"], state["name"], message, pause_key)

    @property
    def article_id(self) -> str:
        return article_id(self.id)

    @property
    def ended(self) -> bool:
        """A crashed run has not: it is about to be resumed."""
        return self.state_type in ("COMPLETED", "FAILED", "CANCELLED")

    @property
    def gate(self) -> Gate | None:
        name = self.pause_key.partition("-")[0]
        waits = self.state_type == "PAUSED" and name in ("plan", "article")
        return cast(Gate, name) if waits else None

    @property
    def version(self) -> str:
        """Of the text that waits at the gate."""
        return self.pause_key.split("-")[1]


class Client:
    """Of the server that PREFECT_API_URL names, or else of this machine's `sayonce serve`."""

    def __init__(self, home: ServiceHome) -> None:
        url, password = os.environ.get("PREFECT_API_URL"), os.environ.get(PASSWORD_VARIABLE)
        self.is_local = not url
        if not url:  # the stored password goes to no other address
            url, password = _local_address(home), home.password()
        authorization = {}
        if password:
            authorization["Authorization"] = f"Basic {base64.b64encode(password.encode()).decode()}"
        elif key := os.environ.get("PREFECT_API_KEY"):
            authorization["Authorization"] = f"Bearer {key}"
        try:
            self._http = httpx.Client(
                base_url=url, headers=authorization, timeout=120, trust_env=not self.is_local
            )
        except httpx.InvalidURL:
            raise SayonceError("PREFECT_API_URL is not an address. Correct it.") from None
        self._address = self._http.base_url.copy_with(userinfo=b"")

    def submit(self, parameters: dict[str, Any], idempotency_key: str) -> tuple[Run, bool]:
        """The run, and whether it is new."""
        deployment = self.send("GET", f"deployments/name/{FLOW}/{DEPLOYMENT}").json()
        body = {"parameters": parameters, "idempotency_key": idempotency_key}
        response = self.send("POST", f"deployments/{deployment['id']}/create_flow_run", body)
        return Run.from_json(response.json()), response.status_code == httpx.codes.CREATED

    def run(self, run_id: str) -> Run:
        return Run.from_json(self.send("GET", f"flow_runs/{run_id}").json())

    def waiting(self) -> list[Run]:
        """The runs that wait at a gate, the oldest first."""
        query = {
            "flows": {"name": {"any_": [FLOW]}},
            "flow_runs": {"state": {"type": {"any_": ["PAUSED"]}}},
            "sort": "START_TIME_ASC",
            "limit": _PAGE,
        }
        runs: list[Run] = []
        for offset in count(step=_PAGE):
            page = self.send("POST", "flow_runs/filter", query | {"offset": offset}).json()
            runs += map(Run.from_json, page)
            if len(page) < _PAGE:
                break
        return [run for run in runs if run.gate]

    def answer(self, run: Run, decision: Decision, comment: str) -> None:
        answer = {"decision": decision, "comment": comment, "version": run.version}
        outcome = self.send("POST", f"flow_runs/{run.id}/resume", {"run_input": answer}).json()
        if outcome["status"] != "ACCEPT":
            raise SayonceError(
                f"{run.article_id} did not take the answer ({outcome['details'].get('reason')}). "
                "`sayonce approve` shows what waits now."
            )

    def artifact(self, exhibit: Exhibit, run: Run) -> Any:
        return self.send("GET", f"artifacts/{artifact_key(exhibit, run.id)}/latest").json()["data"]

    def send(self, method: str, path: str, body: object = None) -> httpx.Response:
        try:
            response = self._http.request(method, path, json=body)
            if response.status_code == httpx.codes.FORBIDDEN and "CSRF" in response.text:
                self._fetch_csrf_token()
                response = self._http.request(method, path, json=body)
        except httpx.TransportError as error:
            raise UnreachableError(
                f"Cannot reach {self._address}: {error}. "
                "Start `sayonce serve`, or correct PREFECT_API_URL."
            ) from None
        if response.status_code == httpx.codes.NO_CONTENT:
            return response
        if response.is_server_error:
            raise UnreachableError(f"{self._address} answered {response.status_code}. Try again.")
        if response.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            raise SayonceError(f"{self._address} refused the password. Set {PASSWORD_VARIABLE}.")
        if response.status_code == httpx.codes.NOT_FOUND or "json" not in response.headers.get(
            "content-type", ""
        ):
            raise SayonceError(
                f"{self._address} has no {path}. Check that PREFECT_API_URL ends in /api, "
                "and that the flow is deployed there."
            )
        if not response.is_success:
            raise SayonceError(f"{self._address} refused the request: {response.text[:500]}")
        return response

    def _fetch_csrf_token(self) -> None:
        client = secrets.token_hex(16)
        token = self.send("GET", f"csrf-token?client={client}").json()["token"]
        self._http.headers.update({"Prefect-Csrf-Client": client, "Prefect-Csrf-Token": token})


def _local_address(home: ServiceHome) -> str:
    """Only while the service runs: another program may since have taken its port."""
    if home.address_file.exists():
        try:
            with home.lock:
                pass
        except Timeout:
            return home.address_file.read_text("utf-8")
    raise SayonceError("No service is running. Start `sayonce serve`, or set PREFECT_API_URL.")
