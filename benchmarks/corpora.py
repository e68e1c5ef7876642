"""Folders of real documents, unpacked from Debian 12's documentation packages."""

import shutil
import subprocess
import tempfile
from pathlib import Path

SQLITE_ESSAYS = """about appfileformat atomiccommit copyright different famous fasterthanfs
footprint hirely howtocorrupt limits locrsf lts mostdeployed onefile qmplan quirks security
selfcontained serverless testing transactional wal whentouse whyc zeroconf"""

CORPORA = {
    "sqlite": ("sqlite3-doc", [f"sqlite3/{name}.html" for name in SQLITE_ESSAYS.split()]),
    "handbook": ("debian-handbook", ["debian-handbook/html/en-US/*.html"]),
    "postgresql": ("postgresql-doc-15", ["postgresql-doc-15/html/*.html"]),
}


def corpus(work: Path, name: str) -> Path:
    """It needs apt-get and dpkg, unless WORK/corpora/NAME is there already."""
    if not (folder := work / "corpora" / name).exists():
        package, patterns = CORPORA[name]
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", "-qq", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), scratch], check=True)
            folder.mkdir(parents=True)
            for pattern in patterns:
                for file in Path(scratch, "usr/share/doc").glob(pattern):
                    shutil.copy(file, folder)
    return folder
