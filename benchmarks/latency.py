"""From the API call to the first model request, on `sayonce serve` with its defaults.

    uv run python benchmarks/latency.py

The model is the tests' scripted server, so its own speed plays no part.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted import ScriptedServer
from served import Service

RUNS = 20
TARGET_SECONDS = 3


def measure(service: Service) -> float:
    arrivals: list[float] = []
    service.model.on("*", lambda _: arrivals.append(time.monotonic()))
    started = time.monotonic()
    service.api.settled(service.api.submit())
    return arrivals[0] - started


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedServer() as model,
        Service(Path(folder), model) as service,
    ):
        seconds = [measure(service) for _ in range(RUNS)]
    print(
        f"{RUNS} runs on {os.cpu_count()} cores: first {seconds[0]:.2f} s, "
        f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    )
    return int(max(seconds) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
