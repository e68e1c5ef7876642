"""Blocks and sentences must be exact pieces of their source, whatever the source."""

from hypothesis import given, settings
from hypothesis import strategies as st

from posts import POST
from sayonce.text.document import Document

PIECES = st.sampled_from(
    [
        *("\n", "\n\n", "\r\n", "\t", "  ", "# ", "## ", "- ", "1. ", "> ", "```", "---", "===\n"),
        *("| a | b |\n|---|---|\n", "[^1]", "[^1]: ", "[a]: /b", "<div>", "`x. Y`", "[A. B](c)"),
        *("Dr. Who ran.", " It fell!", "文です。", "word", "*", "\x00"),
    ]
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(PIECES, max_size=25).map("".join))
def test_blocks_give_back_the_source_and_sentences_their_block(source):
    document = Document.parse(source)
    assert document.source == source
    for block in document.blocks:
        if block.is_prose:
            assert "".join("".join(document.split(block)).split()) == "".join(block.text.split())


def test_only_paragraphs_and_items_are_counted():
    assert Document.parse("# A b\n\nOne two.\n\n- three\n\n```\nx y\n```\n\n[^1]: z\n").words == 3


def test_sections_split_at_the_highest_level_used_three_times():
    assert [part.heading for part in Document.parse(POST).parts][:2] == [
        "",
        "Getting the wheel off",
    ]
    assert len(Document.parse(POST.replace("## ", "### ")).parts) == 5
