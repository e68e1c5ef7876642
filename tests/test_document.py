"""A document's words and sections."""

from posts import POST
from sayonce.text.document import Document


def test_only_paragraphs_and_items_are_counted():
    assert Document.parse("# A b\n\nOne two.\n\n- three\n\n```\nx y\n```\n\n[^1]: z\n").words == 3


def test_sections_split_at_the_highest_level_used_three_times():
    assert [part.heading for part in Document.parse(POST).parts][:2] == [
        "",
        "Getting the wheel off",
    ]
    assert len(Document.parse(POST.replace("## ", "### ")).parts) == 5
