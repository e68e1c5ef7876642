"""Model calls laid out in time: a track for each stage, a lane for each call in flight."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sayonce.domain.record import Call

# Longer than this with no call in flight, the run was stopped, and the chart skips the wait.
_LONGEST_LULL = 120
_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)
_MOST_TICKS = 5


class Bar(NamedTuple):
    call: Call
    start: float
    """Seconds from the first call, pauses left out."""
    lane: int


class Pause(NamedTuple):
    at: float
    seconds: float


class Timeline(NamedTuple):
    bars: list[Bar]
    pauses: list[Pause]

    @property
    def seconds(self) -> float:
        """Never zero, since the chart divides by it."""
        return max((bar.start + bar.call.seconds for bar in self.bars), default=0) or 1

    @property
    def ticks(self) -> range:
        step = next((s for s in _TICK_STEPS if self.seconds / s <= _MOST_TICKS), _TICK_STEPS[-1])
        return range(0, int(self.seconds) + 1, step)

    @property
    def tracks(self) -> dict[str, list[Bar]]:
        tracks = defaultdict(list)
        for bar in self.bars:
            tracks[bar.call.stage].append(bar)
        return dict(tracks)


def timeline(calls: Sequence[Call]) -> Timeline:
    bars: list[Bar] = []
    pauses: list[Pause] = []
    lanes: dict[str, list[float]] = defaultdict(list)
    origin = busy_until = min((call.started for call in calls), default=0)
    for call in sorted(calls, key=lambda call: call.started):
        lull = call.started - busy_until
        if lull > _LONGEST_LULL:
            pauses.append(Pause(busy_until - origin, lull))
            origin += lull
        bars.append(Bar(call, call.started - origin, _take_lane(lanes[call.stage], call)))
        busy_until = max(busy_until, call.started + call.seconds)
    return Timeline(bars, pauses)


def _take_lane(free_at: list[float], call: Call) -> int:
    """Books the first free lane, opening a new one if all are busy."""
    lane = next((lane for lane, time in enumerate(free_at) if time <= call.started), len(free_at))
    free_at[lane : lane + 1] = [call.started + call.seconds]
    return lane
