import subprocess
from contextlib import contextmanager


@contextmanager
def running(arguments, log, **options):
    with log.open("a") as output:
        process = subprocess.Popen(
            arguments, stdin=subprocess.DEVNULL, stdout=output, stderr=output, **options
        )
    try:
        yield process
    finally:
        process.kill()
        process.wait()
