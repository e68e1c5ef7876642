"""One article through `sayonce serve`, and then many at once, at a hosted model's pace.

    uv run python benchmarks/crowd.py [--articles 20]

Settings are the defaults. The time runs from the first request until the last run has completed.
"""

import argparse
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path

from pace import paced_server
from served import Service

TARGET_RATIO = 4
_LOOK_SECONDS = 1


def crowd(articles: int) -> dict:
    """Wall seconds of one and of many; and of the many, the service's CPU and peak memory."""
    with (
        tempfile.TemporaryDirectory() as folder,
        paced_server() as model,
        Service(Path(folder), model, SAYONCE_EFFORT="") as service,
    ):
        one, _ = _write(service, ["Keeping bees on a roof"])
        before = service.program.cpu_seconds()
        many, peak = _write(service, [f"Keeping {n} hives on a roof" for n in range(articles)])
        cpu = service.program.cpu_seconds() - before
    return {"one_seconds": one, "many_seconds": many, "cpu_seconds": cpu, "peak_mib": peak}


def _write(service: Service, topics: list[str]) -> tuple[float, float]:
    api, started, peak = service.api, time.time(), 0.0
    runs = [api.submit({"topic": topic, "words": 2500}) for topic in topics]
    while api.unfinished():
        peak = max(peak, service.program.memory_mib())
        time.sleep(_LOOK_SECONDS)
    ended = max(datetime.fromisoformat(api.settled(run)["timestamp"]) for run in runs)
    return ended.timestamp() - started, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=20)
    count = parser.parse_args().articles
    found = crowd(count)
    ratio = found["many_seconds"] / found["one_seconds"]
    print(
        f"One article: {found['one_seconds']:.1f} s. {count} at once: "
        f"{found['many_seconds']:.1f} s, {ratio:.1f} times as long (target {TARGET_RATIO}), "
        f"{found['cpu_seconds'] / count:.1f} CPU s each, {found['peak_mib']:,.0f} MiB at most."
    )
    return int(ratio > TARGET_RATIO)


if __name__ == "__main__":
    sys.exit(main())
