"""Reading prose out of what a model really sends."""

import pytest

from sayonce.llm.backend import Reply
from sayonce.llm.replies import read_prose


@pytest.mark.parametrize(
    ("sent", "read"),
    [
        ('"Start today. It is easy."', "Start today. It is easy."),
        ('"Start today. It is easy.', "Start today. It is easy."),
        ('"Start today," she said.', '"Start today," she said.'),
    ],
)
def test_wrapping_quotation_marks_go_and_real_ones_stay(sent, read):
    assert read_prose(Reply(text=sent), "en") == read
