"""What four pictures of 2 s each add to a 2,500-word article, at a hosted model's pace.

    uv run python benchmarks/overlap.py

The picture process, its loading of the tiny pipeline, the vision model and the encoding are real.
Only the diffusion is replaced, by a wait that leaves the CPU free, as a GPU's work does.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pace import paced_server
from served import Service, environment

SEEDS = (1, 2, 3)
TARGET_SECONDS = 1
SLOW_PAINTER = """
import importlib.util, sys, time

class Finder:
    def find_spec(self, name, path, target=None):
        if name != "sayonce.figures.studio.painter":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        load = spec.loader.exec_module

        def paint(self, prompt, seed):
            from PIL import Image
            time.sleep(2)
            return Image.open(PHOTOGRAPH).resize((1344, 768)).rotate(seed % 20), seed

        def load_and_slow(module):
            load(module)
            module.Painter.paint = paint

        spec.loader.exec_module = load_and_slow
        return spec

sys.meta_path.insert(0, Finder())
"""


def with_slow_pictures(folder: Path) -> dict[str, str]:
    import skimage

    from tiny_pipeline import tiny_pipeline

    tiny_pipeline().save_pretrained(folder / "tiny")
    photograph = Path(skimage.data_dir) / "coffee.png"
    (folder / "sitecustomize.py").write_text(f"PHOTOGRAPH = {str(photograph)!r}\n{SLOW_PAINTER}")
    return {"SAYONCE_IMAGE_MODEL": str(folder / "tiny"), "PYTHONPATH": str(folder)}


def seconds_to_write(folder: Path, env: dict[str, str], seed: int) -> float:
    command = [sys.executable, "-m", "sayonce", "write", "Bees", "--seed", str(seed), "--json"]
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    assert not any(figure["fault"] for figure in json.loads(done.stdout)["figures"]), done.stderr
    return time.monotonic() - started


def main() -> int:
    with tempfile.TemporaryDirectory() as name, paced_server() as model:
        folder = Path(name)
        slow = with_slow_pictures(folder)

        def times(**variables: str) -> list[float]:
            env = environment(folder, model, SAYONCE_EFFORT="standard", **variables)
            # A new home each time, or the second article would be told of the first.
            homes = ({"SAYONCE_HOME": tempfile.mkdtemp(dir=folder)} for _ in SEEDS)
            return [seconds_to_write(folder, env | next(homes), seed) for seed in SEEDS]

        bare = times(SAYONCE_IMAGE_MODEL="none", SAYONCE_STYLE='{"words_per_figure": 0}')
        rows = {"drawn figures": times(SAYONCE_IMAGE_MODEL="none"), "one command": times(**slow)}
        with Service(folder, model, **slow) as service:
            service.api.settled(service.api.submit())  # by its end the models are loaded
            rows["warm studio"] = times(**slow)

    print(f"No figures: {statistics.median(bare):.1f} s on {os.cpu_count()} cores")
    added = {
        name: statistics.median(one - other for one, other in zip(row, bare, strict=True))
        for name, row in rows.items()
    }
    for name, seconds in added.items():
        print(f"{name}: {seconds:+.1f} s")
    return int(max(added.values()) > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
