"""How many planted false claims the checker catches, and how many true ones it refuses.

    uv run --group benchmarks benchmarks/claims.py WORK [held-out | tuning] [--fidelity]

Each claim goes through the product's own retrieval and checks, over a whole corpus, with the
default model as the judge. A claim is refused if it would get no footnote.
"""

import argparse
import asyncio
import time
from pathlib import Path

import yaml

from corpora import corpus
from sayonce.editing.claims import vote
from sayonce.llm.roles import open_gateway
from sayonce.llm.together import together
from sayonce.research.sources.library import open_library
from sayonce.research.sources.listing import Access
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.entailment import ENGLISH, Entailer
from sayonce.text.meaning import Embedder
from sayonce.text.support import Support


def row(method, claims):
    """Claims come in pairs, the true one first."""
    alarms, caught = (sum(not claim.supported for claim in claims[at::2]) for at in (0, 1))
    each = len(claims) // 2
    return (
        f"| {method} | {caught / each:.0%} ({caught} of {each}) "
        f"| {alarms / each:.0%} ({alarms} of {each}) |"
    )


async def settled(judge, claims, votes):
    async def settle(claim):
        return await vote(judge, claim, votes) if claim.supported is None else claim

    return await together(map(settle, claims))


def fidelity(entailer, claims):
    """The 8-bit graph against transformers in full precision."""
    from transformers import pipeline

    reference = pipeline("text-classification", ENGLISH, top_k=None, dtype="float32", device="cpu")
    gaps = []
    for claim in filter(lambda claim: claim.passages, claims):
        passage = claim.passages[0].text
        scores = reference({"text": passage, "text_pair": claim.text})
        exact = next(score["score"] for score in scores if score["label"] == "entailment")
        gaps.append(abs(exact - entailer.odds(passage, claim.text).entailment))
    print(f"Entailment differs by {sum(gaps) / len(gaps):.3f} on average, {max(gaps):.2f} at most")


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("claims", nargs="?", default="held-out")
    parser.add_argument("--fidelity", action="store_true", help="compare with transformers")
    parser.add_argument("--votes-alone", action="store_true", help="try with no entailment model")
    options = parser.parse_args()
    planted = yaml.safe_load((Path(__file__).parent / f"claims/{options.claims}.yaml").read_bytes())
    texts = [text for pair in planted["pairs"] for text in pair]

    settings = Settings(home=options.work / "home")
    sources = [str(corpus(options.work, planted["corpus"]))]
    embedder, entailer = Embedder("en", settings.cache), Entailer(ENGLISH, settings.cache)
    library = await open_library(sources, Access(anywhere=True), embedder, settings.cache)
    by_code = list(map(Support(library.index, True, None).weigh, texts))
    wall, cpu = time.monotonic(), time.process_time()
    weighed = list(map(Support(library.index, True, entailer).weigh, texts))
    print(
        f"{len(texts)} claims weighed in {time.monotonic() - wall:.0f} s "
        f"({time.process_time() - cpu:.0f} CPU s); "
        f"{sum(claim.supported is None for claim in weighed)} are doubtful"
    )
    if options.fidelity:
        return fidelity(entailer, weighed)

    rows = [
        row("Code alone", [claim.but(supported=claim.supported is None) for claim in by_code]),
        row("Code and entailment, refusing the doubtful", weighed),
    ]
    jobs = Jobs(settings.home)
    with jobs.holding("claims"):
        async with open_gateway(jobs, "claims", settings, seed=1) as judge:
            for name, claims in {"Code, entailment": weighed, "Code": by_code}.items():
                for votes in (1, 5) if claims is weighed or options.votes_alone else ():
                    final = await settled(judge, claims, votes)
                    rows.append(row(f"{name} and {votes} vote{'s' * (votes > 1)}", final))
            final = await settled(judge, weighed, 5)
    for number, claim in enumerate(final):
        if claim.supported == number % 2:
            fault = "missed" if claim.supported else "false alarm"
            print(f"  {fault}: {claim.text} ({claim.lacking or claim.entailment}, {claim.votes})")
    print(
        "\n| Method | False claims caught | True claims refused |\n|---|---|---|", *rows, sep="\n"
    )
    return None


if __name__ == "__main__":
    asyncio.run(main())
