"""The wheel, and the versions that the project is held to."""

import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def files_under(folder):
    return {
        file.relative_to(folder).as_posix()
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
    }


def test_the_wheel_holds_two_packages_and_their_data(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}

    assert {name.partition("/")[0] for name in names} == {"sayonce", "sayonce_flows"}
    assert names >= {f"sayonce/templates/{name}" for name in files_under(ROOT / "templates")}
    assert names >= files_under(ROOT / "pipeline") | files_under(ROOT / "flows")
    assert names >= {
        "sayonce/figures/drawing/fonts/NotoSerif-Bold.ttf",
        "sayonce/store/migrations/versions/0001_jobs_and_calls.py",
        "sayonce_flows/prefect.yaml",
    }


def test_every_dependency_is_pinned_by_name_and_version_alone():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    pins = dict(re.fullmatch(r"([\w-]+)==([\w.]+)(?: ; .+)?", line).groups() for line in lines)
    for line in [*project["project"]["dependencies"], *project["dependency-groups"]["dev"]]:
        wanted = Requirement(line)
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
