"""serve and paint."""

import os
import subprocess
import sys
from typing import Annotated

import typer


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 4200,
    host: Annotated[
        str, typer.Option(help="The address to listen on; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
) -> None:
    """Run the Prefect server with its UI, and write what it is asked for. Ctrl-C stops it."""
    _become("sayonce_flows.local", host, str(port))


def paint() -> None:
    """Make pictures on this machine's GPU for the service at PREFECT_API_URL. Ctrl-C stops it."""
    _become("sayonce_flows.pictures")


def _become(module: str, *arguments: str) -> None:
    # -P, or a file such as secrets.py in the working folder would be imported for the real one.
    command = [sys.executable, "-P", "-m", module, *arguments]
    if os.name != "posix":
        raise typer.Exit(subprocess.call(command))
    os.execv(sys.executable, command)  # so that signals reach the service itself
