"""What the quick commands load and leave behind."""

import os
import subprocess
import sys
from pathlib import Path

HEAVY = {"alembic", "babel", "jinja2", "markdown_it", "numpy", "openai", "PIL", "psycopg"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sayonce", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


def test_list_and_show_load_no_stage_and_help_loads_no_database(write):
    job_id = write().json["id"]
    assert "sqlalchemy" in (shown := imported_by("show", job_id))
    assert not HEAVY & (shown | imported_by("list"))
    assert not {"sqlalchemy", "pydantic_settings"} & imported_by("--help")


def test_a_command_leaves_the_database_as_one_file():
    imported_by("list")
    assert [file.name for file in Path(os.environ["SAYONCE_HOME"]).glob("*.db*")] == ["sayonce.db"]
