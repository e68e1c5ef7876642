"""The tests' scripted model, at a hosted model's pace. It shows speed, and nothing of quality."""

import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted import Asked, ScriptedServer

FIRST_TOKEN_SECONDS = 0.4
TOKENS_A_SECOND = 60
TOKENS_A_WORD = 4 / 3


def at_pace(reply: str) -> str:
    time.sleep(FIRST_TOKEN_SECONDS + len(reply.split()) * TOKENS_A_WORD / TOKENS_A_SECOND)
    return reply


def paced_server() -> ScriptedServer:
    def answer(asked: Asked) -> str:
        return at_pace(asked.reply())

    (server := ScriptedServer()).on("*", answer)
    return server
