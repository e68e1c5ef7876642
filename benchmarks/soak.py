"""Many articles through `sayonce serve`, with a faulty model and random kill -9.

    uv run python benchmarks/soak.py [--articles 200] [--seed 1]

The articles come in five rounds, and are published to a site. Runs are killed in every round, and
the whole service in the first two, so that one process lives long enough to show a leak. The seed
fixes the chances, but what a kill hits depends on timing.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sayonce.service.names import article_id
from scripted import Response, ScriptedServer, completion, refusal
from served import BRIEF, SECRETS, Receiver, Service, eventually, have_ended

ROUNDS, ROUNDS_WITH_A_RESTART = 5, 2
FAULTY_SHARE = 0.2
KILLS_AN_ARTICLE = 0.5
TIMEOUT = 5
MOST_GROWTH = 1.05
SETTINGS = f"""
timeout = {TIMEOUT}
[targets.blog]
kind = "site"
path = "public"
url = "https://blog.example.com"
live = true
"""
_UNFINISHED_CHUNK = {"Transfer-Encoding": "chunked", "Connection": "close"}
FAULTS = {
    "429": refusal(429, "Slow down"),
    "429 with a wait": refusal(429, "Slow down", retry_after="1"),
    "500": refusal(500, "Out of order"),
    "stall": None,
    "cut stream": Response(200, 'fff\r\n{"choices": [{"mess', _UNFINISHED_CHUNK),
    "empty body": Response(200, ""),
    "empty text": completion(""),
    "malformed body": Response(200, '{"choices": [{"message": ]'),
}
CAUSES = r"died \d times|no usable reply|answered (429|500)|did not answer|Cannot reach|broke off"


class Faults:
    """A script for the model."""

    def __init__(self, seed):
        self.served = Counter()
        self._random = random.Random(seed)

    def __call__(self, asked):
        is_faulty = self._random.random() < FAULTY_SHARE
        name = self._random.choice(list(FAULTS)) if is_faulty else "sound"
        self.served[name] += 1
        if name == "stall":
            time.sleep(TIMEOUT + 1)
        return FAULTS.get(name)


class Holdings(NamedTuple):
    mib: int
    processes: int
    threads: int
    open_files: int
    connections: int


def holdings(service):
    """What the service has at rest."""
    time.sleep(5)  # the last runs' processes end, and their events are stored
    family = service.program.family()
    return Holdings(
        round(service.program.memory_mib()),
        len(family),
        sum(member.num_threads() for member in family),
        sum(member.num_fds() for member in family),
        sum(len(member.net_connections()) for member in family),
    )


def submit(service, numbers):
    """Each topic comes twice, so that articles compete for a folder and for a slug."""
    briefs = (BRIEF | {"topic": f"Hive {n // 2}", "publish_to": ["blog"]} for n in numbers)
    return [service.api.submit(brief) for brief in briefs]


def kill_a_run(service, chance):
    root = service.program.process.pid
    with suppress(psutil.NoSuchProcess, IndexError):
        runs = [member for member in service.program.family()[1:] if member.ppid() != root]
        chance.choice(runs).kill()
        return True
    return False


def disturb(service, articles, restart, chance, kills):
    """Until the round's runs have ended. Each kill comes when a random share of them is left."""
    victims = ["run"] * round(articles * KILLS_AN_ARTICLE) + ["service"] * restart
    due = sorted((chance.randint(2, articles + 1), victim) for victim in victims)

    def has_ended():
        left = service.api.unfinished()
        if left and due and left <= due[-1][0]:
            time.sleep(chance.uniform(0, 2))
            if due[-1][1] == "service":
                # Its process alone: the rest of it has to end without help.
                family, said = service.program.family(), service.program.output
                service.program.process.kill()
                eventually(lambda: have_ended(family), "the service's processes to end")
                (service.folder / f"serve-{kills['service']}.log").write_text(said, "utf-8")
                service.start()
            elif not kill_a_run(service, chance):
                return False
            kills[due.pop()[1]] += 1
        time.sleep(0.25)
        return not left

    eventually(has_ended, "the round to end", patience=60 * articles + 300)


def retry_failures(service, runs):
    """Their messages. With a sound model each then has to complete."""
    api = service.api
    failed = {run: state for run in runs if (state := api.state(run))["type"] != "COMPLETED"}
    service.model.reset()
    for run in failed:
        api.post(f"flow_runs/{run}/set_state", state={"type": "SCHEDULED"})
    eventually(lambda: not api.unfinished(), "the retries")
    return [state["message"] or "" for state in failed.values()]


def verdicts(service, receiver, runs, failures, rests):
    folder, ids = service.folder, Counter(map(article_id, runs))
    pages = [page.read_text("utf-8") for page in folder.glob("public/[pd]*/*/index.html")]
    folders = [post.parent for post in folder.glob("outputs/*/index.md")]
    live = {post.name for post in folder.glob("public/posts/*")}
    mapped = re.findall(r"/posts/([^/]+)/</loc>", (folder / "public/sitemap.xml").read_text())
    events = [json.loads(body) for body, _ in receiver.deliveries]
    busy = {"state": {"type": {"any_": ["PENDING", "RUNNING"]}}}
    first, last = rests[ROUNDS_WITH_A_RESTART], rests[-1]
    return {
        "each failure names its cause": all(re.search(CAUSES, text) for text in failures),
        "each run completed, at once or on Retry": all(
            service.api.state(run)["type"] == "COMPLETED" for run in runs
        ),
        "each article has one folder": len(list(folder.glob("outputs/*"))) == len(runs)
        and Counter(json.loads((each / "run.json").read_bytes())["id"] for each in folders) == ids,
        "each is on the site once": len(pages) == len(runs)
        and Counter(key for key in ids for page in pages if key in page) == ids,
        "the sitemap has each live post once": sorted(mapped) == sorted(live),
        "each completion was announced": {
            event["data"]["run"] for event in events if event["type"] == "article.completed"
        }
        == set(runs),
        "no task is left running": not service.api.post("task_runs/count", task_runs=busy),
        "the logs have no traceback": not any(
            "Traceback" in log.read_text("utf-8") for log in folder.glob("serve*.log")
        ),
        "no half-written file is left": not list(folder.rglob("*.partial")),
        f"memory grew by under {MOST_GROWTH - 1:.0%}": last.mib < first.mib * MOST_GROWTH,
        "no process is left over": last.processes == rests[0].processes,
        # Pools of threads and connections breathe by a few. A leak would be one an article.
        "threads, files and connections do not pile up": all(
            after <= before + 10 for before, after in zip(first[2:], last[2:], strict=True)
        ),
    }


def soak(folder, articles, seed):
    (folder / "sayonce.toml").write_text(SETTINGS)
    chance, faults, kills, runs, rests = random.Random(seed), Faults(seed), Counter(), [], []
    with (
        ScriptedServer() as model,
        Receiver() as receiver,
        Service(folder, model, SAYONCE_WEBHOOK_URL=receiver.url, **SECRETS) as service,
    ):
        model.on("*", faults)
        for number in range(ROUNDS):
            batch = submit(service, range(len(runs), articles * (number + 1) // ROUNDS))
            disturb(service, len(batch), number < ROUNDS_WITH_A_RESTART, chance, kills)
            runs += batch
            rests.append(holdings(service))
            print(f"After {len(runs)} articles: {rests[-1]}", flush=True)
        failures = retry_failures(service, runs)
        time.sleep(3)
        checks = verdicts(service, receiver, runs, failures, rests)
    print(f"Replies: {dict(faults.served.most_common())}")
    print(f"Killed: {kills['run']} runs, and the service {kills['service']} times")
    print(f"Completed: {len(runs) - len(failures)}. Failed: {len(failures)}")
    for message, count in Counter(failures).most_common():
        print(f"  {count} times: {message}")
    return checks


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, and to leave behind")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if given.keep:
            given.keep.mkdir()
        checks = soak((given.keep or Path(scratch)).resolve(), given.articles, given.seed)
    for name, holds in checks.items():
        print(f"{'ok' if holds else 'FAILED':<8}{name}")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
