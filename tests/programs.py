"""The real programs that tests start. `tests/install` installs them."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sayonce-tests")
# Read now, since each test starts with no SAYONCE_ variable.
_REQUIRED = bool(os.environ.get("SAYONCE_TESTS_REQUIRE_PROGRAMS"))


def unavailable(reason):
    (pytest.fail if _REQUIRED else pytest.skip)(reason)


def require(*programs):
    """Each is a command or a path."""
    for program in programs:
        if not (program.exists() if isinstance(program, Path) else shutil.which(program)):
            unavailable(
                f"{program} is missing; SAYONCE_TESTS_REQUIRE_PROGRAMS=1 tests/run installs it"
            )


@contextmanager
def browser_page(**options):
    """In Chromium. It loads nothing from outside this machine."""
    require("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(**options)
        page.set_default_timeout(120_000)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        yield page


def axe_violations(page):
    """Of the page that Playwright has open."""
    require(axe := INSTALLED / "axe" / "axe.min.js")
    page.evaluate(axe.read_text("utf-8"))
    found = page.evaluate("axe.run()")["violations"]
    return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]
