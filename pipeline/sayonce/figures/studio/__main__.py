"""The one process that holds the GPU. It serves every run on its machine, and ends with the last.

A run so shares a model that is already loaded, and outlives a crash in a GPU's driver.
"""

import logging
import os
import secrets
import sys
import threading
import time
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, Listener
from pathlib import Path

from filelock import FileLock, Timeout

from sayonce.errors import one_line
from sayonce.figures.studio.door import Address, Describe, Door, Paint, Stay
from sayonce.figures.studio.models import Models

_FIRST_VISITOR_SECONDS = 20
_LOOK_SECONDS = 0.2

log = logging.getLogger("sayonce")


class _Studio(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.INFO)
        self._models = Models()
        self._visitors: set[Connection] = set()
        self._staying: set[Connection] = set()
        self._visited = threading.Event()

    def emit(self, record: logging.LogRecord) -> None:
        for connection in list(self._staying):
            with suppress(OSError):
                connection.send(("say", record.getMessage()))

    def serve(self, listener: Listener) -> None:
        threading.Thread(target=self._admit, args=(listener,), daemon=True).start()
        self._visited.wait(_FIRST_VISITOR_SECONDS)
        while self._visitors:
            time.sleep(_LOOK_SECONDS)
            # A visitor says one thing only, so all that there can be to read is that it has gone.
            for connection in list(self._visitors):
                with suppress(OSError):
                    if not connection.poll():
                        continue
                self._visitors.discard(connection)
                self._staying.discard(connection)

    def _admit(self, listener: Listener) -> None:
        while True:
            # Whatever one visitor sends, as from another release, the next must get in.
            with suppress(Exception):
                connection = listener.accept()
                with ExitStack() as unless_understood:
                    unless_understood.enter_context(connection)
                    request = connection.recv()
                    unless_understood.pop_all()
                self._visitors.add(connection)
                self._visited.set()
                arguments = (connection, request)
                threading.Thread(target=self._attend, args=arguments, daemon=True).start()

    def _attend(self, connection: Connection, request: Stay | Paint | Describe) -> None:
        def begin() -> None:
            connection.send(("begun", None))  # this also drops the order of a run that has gone

        outcome: object
        try:
            match request:
                case Stay():
                    self._staying.add(connection)
                    self._models.is_warm |= request.warm
                    if request.setup:
                        self._models.prepare(request.setup)
                    return
                case Paint():
                    outcome = self._models.paint(
                        request.setup, request.order, request.question, begin
                    )
                case Describe():
                    outcome = self._models.describe(
                        request.setup, request.file, request.question, begin
                    )
            connection.send(("done", outcome))
        except Exception as error:
            log.debug("A request failed.", exc_info=True)
            with suppress(OSError):
                connection.send(("failed", one_line(error)))
            if type(error).__name__ == "AcceleratorError":  # CUDA is of no more use to this process
                os._exit(1)


def _open(door: Door) -> None:
    door.log.write_bytes(b"")
    studio, key = _Studio(), secrets.token_hex(32)
    log.setLevel(logging.DEBUG)
    log.handlers = [studio, logging.StreamHandler()]
    with Listener(backlog=128, authkey=key.encode()) as listener:
        address = Address(socket=str(listener.address), key=key, pid=os.getpid())
        door.address.write_text(address.model_dump_json())
        studio.serve(listener)
    with suppress(OSError):
        Path(address.socket).parent.rmdir()
    os._exit(0)  # without waiting for a picture that nobody wants any more


if __name__ == "__main__":
    # torch's idle threads would spin, on cores that the article's own work needs.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    door = Door(Path(sys.argv[1]))
    with suppress(Timeout), FileLock(door.lock, blocking=False):
        _open(door)
