"""Knows a row again as a stored entry, though its date or its title has changed."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from sayonce.calendar.reading.rows import Post
from sayonce.domain.brief import Brief
from sayonce.domain.entry import Entry
from sayonce.text.words import stems, words_of

_CANDIDATES = 50  # for one row, so that a day with thousands of posts takes no quadratic time


def topic_of(brief: Brief) -> str:
    return _bare(brief.topic)


def day_of(brief: Brief) -> str:
    return brief.publish_at[:10]


def identity(brief: Brief) -> tuple[str, str, str]:
    return topic_of(brief), day_of(brief), brief.language


def match(posts: Sequence[Post], entries: Iterable[Entry]) -> dict[int, Entry]:
    """By row number. The surest signs are tried first, and no entry is given out twice."""
    posts = sorted(posts, key=lambda post: post.brief.publish_at)
    free = {entry.id: entry for entry in sorted(entries, key=lambda entry: entry.brief.publish_at)}
    series = _recurring(posts) | _recurring(free.values())
    matched: dict[int, Entry] = {}

    def pair(
        key: Callable[[Post | Entry], Hashable],
        fits: Callable[[Post, Entry], bool] = lambda post, entry: True,
        among: Callable[[Entry], bool] = lambda entry: True,
    ) -> None:
        groups: dict[Hashable, deque[Entry]] = defaultdict(deque)
        for entry in filter(among, free.values()):
            groups[key(entry)].append(entry)
        for post in posts:
            if post.number not in matched:
                group = groups[key(post)]
                if found := next((e for e in islice(group, _CANDIDATES) if fits(post, e)), None):
                    group.remove(found)
                    matched[post.number] = free.pop(found.id)

    pair(lambda item: identity(item.brief))
    pair(lambda item: item.id)
    # A title that recurs, such as a weekly roundup, has moved only in a file that is known.
    # In another it is the next quarter's.
    if matched:
        pair(_title, lambda post, _: not post.finished, lambda entry: entry.stage != "delivered")
    pair(_title, among=lambda entry: _title(entry) not in series)
    pair(lambda item: (day_of(item.brief), item.brief.language), _is_renamed)
    return matched


@lru_cache(maxsize=100_000)
def _bare(topic: str) -> str:
    """Without case or punctuation, but for the marks that tell C from C++ and C#."""
    return " ".join(words_of(topic.replace("+", " plus ").replace("#", " sharp ")))


def _title(item: Post | Entry) -> tuple[str, str]:
    return topic_of(item.brief), item.brief.language


def _recurring(items: Iterable[Post | Entry]) -> set[tuple[str, str]]:
    return {title for title, count in Counter(map(_title, items)).items() if count > 1}


def _is_renamed(post: Post, entry: Entry) -> bool:
    """Asked of a row and an entry on one day, when nothing else accounts for either."""
    new, old = post.brief, entry.brief
    if not new.publish_at:
        return False
    if new.publish_to and old.publish_to and set(new.publish_to).isdisjoint(old.publish_to):
        return False
    if new.keywords and new.keywords[:1] == old.keywords[:1]:
        return True
    ours, theirs = stems(new.topic), stems(old.topic)
    return 3 * len(ours & theirs) >= 2 * max(len(ours), len(theirs), 1)
