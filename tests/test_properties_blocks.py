"""Blocks and sentences are exact pieces of their source, whatever the source."""

from hypothesis import example, given

from generated import posts, seeded, soup
from sayonce.text.document import Document


def unspaced(text):
    return "".join(text.split())


@seeded(400)
@given(soup())
@example("A word.\nA NUL \0 ends this longer line.")
@example("\u00a0\n\n")
def test_blocks_and_parts_give_back_the_source_and_sentences_their_block(source):
    document = Document.parse(source)
    assert document.source == "".join(part.source for part in document.parts) == source
    assert len({block.id for block in document.blocks}) == len(document.blocks)
    for block in document.blocks:
        if block.is_prose:
            assert document.split(block)
            assert unspaced("".join(document.split(block))) == unspaced(block.text)
            assert not any(map(str.isalpha, block.lead + block.tail))


@seeded(200)
@given(posts())
def test_each_block_is_found_as_it_was_written(post):
    document = Document.parse(post.source)
    assert document.source == post.source
    assert [(block.kind, block.text) for block in document.blocks] == post.blocks


@seeded(100)
@given(posts())
def test_a_sentence_is_on_the_line_that_a_finding_would_name(post):
    document, lines = Document.parse(post.source), post.source.split("\n")
    for sentence in document.sentences:
        line = lines[document.line_of(sentence.block, sentence.source) - 1]
        assert sentence.source.split("\n")[0] in line
        assert sentence in document.part_of(sentence.block.id).sentences
