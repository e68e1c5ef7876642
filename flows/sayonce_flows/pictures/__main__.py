import asyncio
import os

from sayonce.cli import as_command
from sayonce.errors import SayonceError
from sayonce.settings import load_settings
from sayonce_flows.local.launch import PREFECT_DEFAULTS


def _paint() -> None:
    if not os.environ.get("PREFECT_API_URL"):
        raise SayonceError("Set PREFECT_API_URL to the server whose articles need pictures.")
    os.environ.update(PREFECT_DEFAULTS | dict(os.environ))  # Prefect reads these as it is imported

    from sayonce_flows.pictures.worker import work

    asyncio.run(work(load_settings()))


if __name__ == "__main__":  # a run's process imports this module too
    with as_command():
        _paint()
