"""Articles written from real documents, and how well their footnotes hold.

    uv run --group benchmarks benchmarks/cited.py WORK [CORPUS ...] [--words N]

It reads only index.md and report.html. The judge and the name finder are models that the product
does not use. Articles and the journal stay in WORK, so a second run pays only for what changed.
"""

import argparse
import asyncio
import re
import shutil
import time
from functools import cache
from pathlib import Path
from unittest.mock import patch

import lxml.html
import pysbd

from corpora import corpus
from sayonce.domain.brief import Brief
from sayonce.run import run_job
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.workspace import create_job
from yardstick import PARSER

JUDGE = "facebook/bart-large-mnli"
NAME_FINDER = "dslim/bert-base-NER"
SEED = 1
BRIEFS = {
    "sqlite": ("When to choose SQLite, and why you can trust it", "application developers"),
    "handbook": ("How the Debian project is run, and how it makes a release", "new contributors"),
}


def write(work, name, words):
    settings = Settings(home=work / "home", out=work / "articles" / f"{name}-{words}")
    shutil.rmtree(settings.out, ignore_errors=True)
    topic, audience = BRIEFS[name]
    brief = Brief(topic=topic, audience=audience, words=words, sources=[str(corpus(work, name))])
    jobs = Jobs(settings.home)
    job = create_job(jobs, brief, settings, SEED, own=True)
    cpu = time.process_time()
    with patch.object(jobs, "journal", return_value=jobs.journal(name)):
        record = asyncio.run(run_job(jobs, job.id, settings))
    stages = ", ".join(f"{stage} {used.seconds:.0f}" for stage, used in record.stages.items())
    print(
        f"{name}: {record.status}, {record.words:,} words of {words:,}, "
        f"{record.total.seconds:.0f} s ({stages}), {time.process_time() - cpu:.0f} CPU s",
        flush=True,
    )
    return job.folder


@cache
def model(task, name):
    from transformers import pipeline

    return pipeline(task, name, device="cpu")


def sentences_of(markdown):
    """Each sentence of the paragraphs and lists, and whether a footnote follows it."""
    tokens = PARSER.parse(markdown)
    for opener, token in zip(tokens, tokens[1:], strict=False):  # noqa: RUF007
        if token.type == "footnote_block_open":
            return
        if opener.type != "paragraph_open" or token.children[0].type == "image":
            continue
        text = "".join("\0" if c.type == "footnote_ref" else c.content for c in token.children)
        for run, mark in re.findall(r"([^\0]+)(\0*)", text):
            pieces = [piece.strip() for piece in pysbd.Segmenter().segment(run) if piece.strip()]
            yield from ((piece, bool(mark) and piece is pieces[-1]) for piece in pieces)


def is_specific(sentence):
    """A digit, an entity, or a word with a capital inside it, which the name finder may miss."""
    return bool(re.search(r"\d|\w[A-Z]", sentence) or model("ner", NAME_FINDER)(sentence))


def citations(folder):
    """Each cited sentence, and the passage that the report shows beside it."""
    page = lxml.html.parse(folder / "report.html")
    for claim in page.xpath("//section[@id='claims']/div[@class='claim']"):
        said, shown = claim
        passages = (
            f"{re.sub(r'^.[0-9]+. ', '', quote.getprevious().text)}: {quote.text_content()}"
            for quote in shown.iter("blockquote")
        )
        yield said[0].text, "\n".join(passages)


def is_entailed(sentence, passage):
    verdict = model("text-classification", JUDGE)({"text": passage, "text_pair": sentence})
    return verdict["label"] == "entailment"


def measure(name, folder, documents):
    markdown = (folder / "index.md").read_text("utf-8")
    sentences = list(sentences_of(markdown))
    specific = [marked for text, marked in sentences if is_specific(text)]
    cited = list(citations(folder))
    failed = [sentence for sentence, passage in cited if not is_entailed(sentence, passage)]
    titles = set(re.findall(r"^\[\^\d+\]: \*(.+?)\*", markdown, re.MULTILINE))
    # The documents are files, so any address at all would be one that the model brought in.
    links = re.findall(r"https?://\S+|www\.\S+|(?<!!)\[[^\[\]]*\]\(\S+", markdown)
    for sentence in failed:
        print(f"  not entailed: {sentence}")
    return (
        f"| {name} | {documents:,} | {len(titles)} | {len(links)} "
        f"| {share(sum(specific), len(specific))} | {share(len(cited) - len(failed), len(cited))} |"
    )


def share(some, total):
    return f"{some / max(1, total):.0%} ({some} of {total})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("corpora", nargs="*", default=list(BRIEFS))
    parser.add_argument("--words", type=int, default=1200)
    options = parser.parse_args()
    work = options.work.resolve()
    folders = {name: write(work, name, options.words) for name in options.corpora}
    rows = [measure(n, f, len(list(corpus(work, n).iterdir()))) for n, f in folders.items()]
    print(
        "\n| Corpus | Documents | Cited | Invented links | Specific sentences with a footnote "
        "| Citation precision |\n|---|---|---|---|---|---|",
        *rows,
        sep="\n",
    )


if __name__ == "__main__":
    main()
