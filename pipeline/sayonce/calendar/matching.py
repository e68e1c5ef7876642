"""Knows a row again as a stored entry, though its date or its title has changed."""

import datetime
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from itertools import islice

from sayonce.calendar.reading.rows import Post
from sayonce.domain.brief import Brief
from sayonce.domain.entry import Entry
from sayonce.text.words import stems, words_of

_CANDIDATES = 50  # for one row, so that a day with thousands of posts takes no quadratic time
_NUDGE = datetime.timedelta(days=6)  # any further, and it may be the next of a weekly series


def topic_of(brief: Brief) -> str:
    return _bare(brief.topic)


def day_of(brief: Brief) -> str:
    return brief.publish_at[:10]


def identity(brief: Brief) -> tuple[str, str, str]:
    return topic_of(brief), day_of(brief), _tongue(brief)


def match(posts: Sequence[Post], entries: Iterable[Entry]) -> dict[int, Entry]:
    """By row number. The surest signs are tried first, and no entry is given out twice."""
    posts = sorted(posts, key=lambda post: post.brief.publish_at)
    stored = sorted(entries, key=lambda entry: entry.brief.publish_at)
    free = {entry.id: entry for entry in stored}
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
    if not free or len(matched) == len(posts):
        return matched
    pair(lambda item: (item.id, topic_of(item.brief)))
    pair(lambda item: item.id)
    # In another file, such as next month's, a like title is more likely another post.
    open_titles = {_title(entry) for entry in free.values() if entry.stage != "delivered"}
    wanted = [_title(post) in open_titles for post in posts if not post.finished]
    is_known = bool(matched) or 2 * sum(wanted) > len(wanted)
    if is_known:
        series = _recurring(posts) | _recurring(stored)
        pair(_title, among=lambda entry: _title(entry) not in series)
    pair(_title, _is_nudged)
    pair(lambda item: identity(item.brief)[1:], partial(_is_renamed, is_known))
    return matched


@lru_cache(maxsize=100_000)
def _bare(topic: str) -> str:
    """Without case or punctuation, but for the marks that tell C from C++ and C#."""
    return " ".join(words_of(topic.replace("+", " plus ").replace("#", " sharp ")))


def _tongue(brief: Brief) -> str:
    return brief.language.partition("-")[0]


def _stems(brief: Brief) -> frozenset[str]:
    return frozenset(stems(topic_of(brief)) or [topic_of(brief)])


def _title(item: Post | Entry) -> Hashable:
    return _stems(item.brief), _tongue(item.brief)


def _recurring(items: Iterable[Post | Entry]) -> set[Hashable]:
    return {title for title, count in Counter(map(_title, items)).items() if count > 1}


def _is_nudged(post: Post, entry: Entry) -> bool:
    if not (post.brief.publish_at and entry.brief.publish_at):
        return entry.stage != "delivered" and not post.finished
    return abs(datetime.datetime.fromisoformat(post.brief.publish_at) - entry.due) <= _NUDGE


def _is_renamed(is_known: bool, post: Post, entry: Entry) -> bool:
    """Asked of a row and an entry on one day, when nothing else accounts for either."""
    new, old = post.brief, entry.brief
    if not new.publish_at:
        return False
    if new.publish_to and old.publish_to and set(new.publish_to).isdisjoint(old.publish_to):
        return False
    ours, theirs = _stems(new), _stems(old)
    if ours <= theirs or theirs <= ours:
        return True
    same_keyword = entry.stage == "queued" and new.keywords and new.keywords[:1] == old.keywords[:1]
    is_alike = 3 * len(ours & theirs) >= 2 * max(len(ours), len(theirs))
    return is_known and bool(same_keyword or is_alike)
