"""How often the agent finds an answer in tools, and says nothing when they hold none.

uv run python benchmarks/agent.py
"""

import asyncio
import re
import time
from pathlib import Path

from sayonce.research.agent.asking import answer
from sayonce.settings import load_settings

ANSWERS = {
    "How high is the tide at Kestle on Wednesday?": "6.6",
    "On a Friday, what level does the sea reach at Marlow?": "4.9",
    "What would I pay to keep my 9 metre yacht in the harbour overnight?": "32",
    "How many ferry sailings are there in a day?": "46",
    "How many inhabitants has Kestle?": "7219",
    "How big is Marlow's population?": "18342",
    "How much rain falls on Marlow in March?": "81",
    "Is Kestle dry in July?": "37",
    "How much mackerel was landed in 2021?": "912",
    "How large was the crab catch of 2019?": "264",
    "When was the ship Curlew built?": "1974",
    "How many people can the Curlew carry?": "310",
    "What is 348 times 27?": "9396",
    "What is 15% of 2,400?": "360",
    "If 14 boats each pay 36 pounds, what is the total?": "504",
    "Who wrote Hamlet?": None,
    "How do I bake sourdough?": None,
    "How high is the tide at Hull on Monday?": None,
    "How much herring was landed in 2020?": None,
    "Who is the captain of the ship Curlew?": None,
}


async def main():
    settings = load_settings(tools={"functions": Path(__file__).with_name("harbour.py")})
    right = {True: 0, False: 0}
    for question, expected in ANSWERS.items():
        started = time.monotonic()
        found = await answer(question, settings, "en", (), (), watch=lambda step: None)
        said = " ".join(note.text for note in found.notes)
        figures = re.findall(r"\d+(?:\.\d+)?", said.replace(",", ""))
        is_right = expected in figures if expected else not said
        right[bool(expected)] += is_right
        seconds = time.monotonic() - started
        print(f"{'right' if is_right else 'WRONG'} {seconds:4.1f} s  {question} -> {said}")
    answerable = sum(map(bool, ANSWERS.values()))
    print(f"Answered {right[True]} of {answerable}.")
    print(f"Said nothing to {right[False]} of {len(ANSWERS) - answerable} without an answer.")


if __name__ == "__main__":
    asyncio.run(main())
