"""Commits and pushes a post's own files, and leaves the rest of the repository as it is."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from sayonce.errors import SayonceError
from sayonce.publishing.post import names_of_images

_TRAILER = "Published-by: sayonce"
_SECONDS = 300


@dataclass(frozen=True)
class Git:
    folder: Path

    def check(self, push: bool) -> None:
        self._run("rev-parse", "--show-toplevel")
        self._run("var", "GIT_COMMITTER_IDENT")
        if push:
            self._run("ls-remote", "--heads", self._upstream()[0])

    def commit(self, files: Iterable[Path], images_folder: Path, subject: str) -> None:
        """With the removal of the images that the post no longer shows."""
        ours = [*map(str, files)]
        self._run("add", "--", *ours)
        # --only takes each path as it is on disk, so a removal need not be staged.
        changed = self._staged("--", *ours)
        for diff in (self._staged, self._changed):
            changed += filter(names_of_images, diff("--diff-filter=D", "--", images_folder))
        if changed:
            self._run("commit", "--only", "-m", subject, "-m", _TRAILER, "--", *changed)

    def push(self) -> None:
        remote, branch = self._upstream()
        others = ("--invert-grep", f"--grep=^{_TRAILER}$", "--format=%h %s", "@{upstream}..HEAD")
        if foreign := self._run("log", *others):
            raise SayonceError(
                f"The post is committed, but a push would take along {foreign.splitlines()[0]!r}. "
                "Push that yourself, or drop it."
            )
        if self._run("rev-list", "@{upstream}..HEAD"):
            self._run("push", "--no-follow-tags", remote, f"HEAD:{branch}")

    def _staged(self, *arguments: str | Path) -> list[str]:
        return self._changed("--cached", *arguments)

    def _changed(self, *arguments: str | Path) -> list[str]:
        names = self._run("diff", "--name-only", "--relative", "--no-renames", "-z", *arguments)
        return names.split("\0")[:-1]

    def _upstream(self) -> tuple[str, str]:
        here = self._run("symbolic-ref", "HEAD")
        named = self._run(
            "for-each-ref", "--format=%(upstream:remotename) %(upstream:remoteref)", here
        )
        remote, _, branch = named.partition(" ")
        if not branch:
            raise SayonceError(f"{here} has no upstream. Run `git push -u` in {self.folder} once.")
        return remote, branch

    def _run(self, *arguments: str | Path) -> str:
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self.folder,
                env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except FileNotFoundError:
            raise SayonceError("git is not installed. Install it, or turn `commit` off.") from None
        except subprocess.TimeoutExpired:
            raise SayonceError(f"`git {arguments[0]}` hangs in {self.folder}. Try it.") from None
        if done.returncode:
            cause = " ".join((done.stderr or done.stdout).split())[:500]
            raise SayonceError(f"`git {arguments[0]}` failed in {self.folder}: {cause}")
        return done.stdout.strip()
