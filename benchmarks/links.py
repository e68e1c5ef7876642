"""Which internal links the example article gets, among titles that do and do not belong.

The labels are model-labelled. Each unrelated title shares two words or more with the article.

    uv run python benchmarks/links.py
"""

from pathlib import Path

from sayonce.publishing.destination import Page
from sayonce.publishing.links import with_links
from sayonce.publishing.reading import PostFile
from sayonce.settings import load_settings
from sayonce.text.meaning import Embedder

RELATED = (
    "What to do with coffee grounds",
    "How to choose a tumbler compost bin",
    "Green and brown materials explained",
    "Ten uses for food scraps",
    "Grass clippings as mulch",
    "Why your compost pile smells",
    "Shredded newspaper in the garden",
    "Getting rid of fruit flies",
    "Where to take your yard waste",
    "Building soil with organic matter",
    "A beginner's guide to the worm bin",
    "How to use finished compost",
)
UNRELATED = (
    "Decorating a small apartment",
    "Fixing a leak under the kitchen sink",
    "Stainless steel watches reviewed",
    "Dairy products for strong bones",
    "Grilling raw meat safely",
    "Painting glass jars for a wedding",
    "Easy access savings accounts",
    "A rule of thumb for retirement",
    "Replacement costs in home insurance",
    "Smoking ribs with wood chips",
    "Limited space on your hard drive",
    "How many cubic feet is a washing machine",
)


def main() -> None:
    file = next((Path(__file__).parents[1] / "outputs").glob("how-to-start-composting*/index.md"))
    post = PostFile(file.read_text("utf-8"), file).post(
        "example", lambda path: (file.parent / path).read_bytes()
    )
    embedder = Embedder("en", load_settings().cache)
    for name, titles in (("related", RELATED), ("unrelated", UNRELATED)):
        linked = [
            link
            for title in titles
            for link in with_links(post, [Page(title, title, "")], 1, embedder, bool)[1]
        ]
        print(f"{len(linked)} of {len(titles)} {name} titles", *linked, sep="\n  ")


if __name__ == "__main__":
    main()
