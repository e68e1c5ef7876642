"""A patch changes its own words, and the rest of the post reads back as it was."""

from hypothesis import given
from hypothesis import strategies as st

from generated import one, posts, seeded
from sayonce.domain.finding import Finding, Patch
from sayonce.editing.guards import can_remove
from sayonce.editing.splicing import apply_patches
from sayonce.text.document import Document

NEW = "Wasps come too."


def patch(block, remedy, old="", new=""):
    finding = Finding(check="any", block=block.id, line=1, quote=old, message="", remedy=remedy)
    return Patch(finding=finding, old=old, new=new)


def possible_patches(document, block):
    """Those that the checks propose and the guards let pass."""
    for sentence in document.split(block):
        yield patch(block, "rewrite", sentence, NEW)
        if sentence != block.text:
            yield patch(block, "cut", sentence)
    if can_remove(document, block):
        yield patch(block, "cut", block.text)
    yield patch(block, "add", new=f"{NEW}\n\n- {NEW}")
    if block.kind == "paragraph":
        yield patch(block, "subhead", new="### Wasps")
        yield patch(block, "rewrite", block.text, f"{NEW}\n\n{NEW}")
        if (index := document.index_of(block)) and document.blocks[index - 1].kind == "paragraph":
            yield patch(block, "merge", block.text, block.text)


@st.composite
def patched_posts(draw):
    document = Document.parse(draw(posts()).source)
    chosen = [block for block in document.blocks if block.is_prose and draw(st.booleans())]
    patches = [draw(one(*possible_patches(document, block))) for block in chosen]
    return document, patches, apply_patches(document, patches)


@seeded(150)
@given(patched_posts())
def test_a_block_with_no_finding_keeps_its_id_its_place_and_its_bytes(case):
    before, patches, after = case
    touched = {each.finding.block for each in patches}
    merged = [each.finding.block for each in patches if each.finding.remedy == "merge"]
    touched |= {block_id - 1 for block_id in merged}
    ids = [block.id for block in after.blocks]
    assert len(set(ids)) == len(ids)
    old_ids = [block_id for block_id in ids if block_id < len(before.blocks)]
    assert old_ids == sorted(old_ids)
    for block in before.blocks:
        if block.id not in touched:
            now, following = after.block(block.id), after.following(block)
            assert (now.kind, now.lead, now.text) == (block.kind, block.lead, block.text)
            if (following and following.id == block.id + 1 < len(before.blocks)) or not patches:
                assert now.tail == block.tail


@seeded(150)
@given(patched_posts())
def test_the_patched_post_reads_back_as_the_same_blocks_with_one_kind_of_line_end(case):
    before, _, after = case
    read_back = Document.parse(after.source)
    assert [(b.kind, b.text) for b in read_back.blocks] == [(b.kind, b.text) for b in after.blocks]
    if "\r\n" in before.source:
        assert "\n" not in after.source.replace("\r\n", "")


@seeded(150)
@given(patched_posts())
def test_no_word_comes_or_goes_but_those_of_the_patches(case):
    before, patches, after = case

    def letters(*texts):
        return sorted(filter(str.isalpha, "".join(texts)))

    old, new = ([getattr(each, side) for each in patches] for side in ("old", "new"))
    assert letters(after.source, *old) == letters(before.source, *new)
