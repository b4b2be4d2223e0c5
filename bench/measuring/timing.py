"""Times contenders that take turns, on the device or on the host."""

import statistics
import time
from functools import cache
from typing import Sequence

import torch
from calls.binding import Work
from torch import Tensor

MS_PER_CONTENDER = 60
FEWEST_REPEATS = 3
MOST_REPEATS = 41
HEAD_START_CYCLES = 2_000_000
EVICTING_BYTES = 256 << 20  # This is five times the L2 cache of an H100.

Events = tuple[torch.cuda.Event, torch.cuda.Event]


@cache
def evicting_array() -> Tensor:
    return torch.zeros(EVICTING_BYTES // 4, dtype=torch.float32)


def evict_l2() -> None:
    """This reads, because a write would leave dirty lines for the timed work to write back."""
    evicting_array().sum()


def time_once(work: Work, preparations: Sequence[Work]) -> Events:
    before, after = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    for prepare in preparations:
        prepare()
    # The GPU stays busy while Python queues the work, so that only device time is measured.
    torch.cuda._sleep(HEAD_START_CYCLES)
    before.record()
    work()
    after.record()
    return before, after


def median_ms(
    works: list[Work], preparations: Sequence[Work] = (), most_repeats: int = MOST_REPEATS
) -> list[float]:
    """The contenders take turns, so that a drifting clock treats them alike.

    The preparations come before each timed run, and are not timed.
    """
    for work in works:
        work()
    trials = [time_once(work, preparations) for work in works]
    torch.cuda.synchronize()
    wanted = [int(MS_PER_CONTENDER / before.elapsed_time(after)) for before, after in trials]
    repeats = [min(most_repeats, max(FEWEST_REPEATS, count)) for count in wanted]
    events: list[list[Events]] = [[] for _ in works]
    for turn in range(max(repeats)):
        for work, count, runs in zip(works, repeats, events):
            if turn < count:
                runs.append(time_once(work, preparations))
    torch.cuda.synchronize()
    return [
        statistics.median(before.elapsed_time(after) for before, after in runs) for runs in events
    ]


def median_host_ms(works: list[Work], repeats: int) -> list[float]:
    """Times the host's part of one call. Each work makes `repeats` calls, on an idle GPU."""
    runs: list[list[float]] = [[] for _ in works]
    for _ in range(MOST_REPEATS):
        for work, times in zip(works, runs):
            torch.cuda.synchronize()
            times.append(wall_ms(work))
    return [statistics.median(times) / repeats for times in runs]


def wall_ms(work: Work) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000
