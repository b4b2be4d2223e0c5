"""Checks and times the benchmark's rows, and prints their figures."""

import math
import statistics
import traceback
from functools import partial

import torch
from calls.binding import Work
from calls.libraries import Ours, Peers
from catalogue.groups import Group
from catalogue.rows import LIMIT, N, Row
from workloads.base import POISON, USUAL, Workload, normal

from measuring import timing
from measuring.results import Result

GROUP_REPEATS = 11  # The groups have hundreds of rows, and their means even out the noise.
SPARE_BYTES = 32 << 30  # This is more than the scratch of any row.


def measure_limits(peers: Peers) -> dict[str, float]:
    """Measures the bytes per millisecond of reading, copying and writing."""
    source, target, result = normal(N, torch.float32), torch.empty(N), torch.empty(1)
    read, copy, write = timing.median_ms(
        [
            peers.cub("sum", source, source.dtype, N, result),
            lambda: target.copy_(source),
            peers.plain("memset", target, target.nbytes),
        ]
    )
    size = source.nbytes
    return {"read": size / read, "copy": 2 * size / copy, "write": size / write}


def is_right(workload: Workload, ours: Ours) -> bool:
    workload.output.fill_(POISON)
    workload.ours(ours)
    ours("sync")
    return workload.is_right()


def verdict_of(is_correct: bool, target: float, is_met: bool) -> str:
    return "WRONG" if not is_correct else "" if not target else "met" if is_met else "missed"


def target_text(target: float) -> str:
    return f"{target:.2f}" if target else ""


class Table:
    def __init__(self, backends: list[Ours], peers: Peers, work_width: int) -> None:
        self._backends = backends
        self._peers = peers
        self._work_width = work_width
        self._on_gpu = backends[0].name != "cpu"
        self._limits = dict.fromkeys(("read", "copy", "write"), math.inf)
        self._rates: dict[tuple[str, str], float] = {}
        self.results: list[Result] = []
        self.passed = True

    def print_head(self) -> None:
        if self._on_gpu:
            self._limits = measure_limits(self._peers)
            rates = ", ".join(f"{kind} {rate / 1e6:,.0f}" for kind, rate in self._limits.items())
            versions = f"CUB {self._peers.cub_version}, PyTorch {torch.__version__}"
            print(f"{torch.cuda.get_device_name()}, {versions}. GB/s: {rates}")
            if not self._peers.has_reproducible_sum:
                print("CUB's gpu_to_gpu sum is left out: it needs CCCL 3.1 (SPANWIDE_BENCH_CCCL).")
        else:
            print("This is a rehearsal on the CPU at a reduced size, so its times mean nothing.")
        print(
            f"{'':3} {'work':{self._work_width}} {'ours ms':>9} {'limit ms':>8} {'ratio':>6} "
            f"{'target':20} {'':6} peers ms"
        )

    def print_row(self, row: Row, in_group: bool = False) -> list[Result]:
        """Returns a result for each backend, or none if the row raised."""
        try:
            measured = self._measure(row, in_group)
        except Exception as error:
            if not isinstance(error, torch.OutOfMemoryError):
                traceback.print_exc()
            cause = f"{type(error).__name__}: {error}".splitlines()[0]
            print(f"{row.id:3} {row.work:{self._work_width}} FAILED with {cause}", flush=True)
            self.passed = False
            return []
        self.passed &= all(result.verdict != "WRONG" for result in measured)
        self.results += measured
        return measured

    def print_group(self, group: Group) -> list[str]:
        """Prints the group's rows, and returns the lines that sum them up."""
        measured = [result for row in group.rows for result in self.print_row(row, in_group=True)]
        lines = []
        for ours in self._backends:
            own = [result for result in measured if result.backend == ours.name]
            title = f"{group.id} {group.name}{self._label(ours)}: {len(group.rows)} rows"
            if len(own) < len(group.rows):
                title += f", of which {len(group.rows) - len(own)} FAILED"
            lines.append(title + (self._summarise(group, own) if own else ""))
        return lines

    def _summarise(self, group: Group, own: list[Result]) -> str:
        def ratio_of(result: Result) -> float:
            # A result's ratio has too few digits where it is small.
            times = result.milliseconds
            return float(times[result.against]) / float(times["spanwide"])

        worst = min(own, key=ratio_of)
        is_correct = all(result.verdict != "WRONG" for result in own)
        text = ""
        for name, ratio, target in (
            ("geometric mean", statistics.geometric_mean(map(ratio_of, own)), group.mean_target),
            ("worst", ratio_of(worst), group.worst_target),
        ):
            is_met = ratio >= target and len(own) == len(group.rows)
            verdict, goal = verdict_of(is_correct, target, is_met), target_text(target)
            work, figure = f"{group.name}, {name}", f"{ratio:.3f}"
            self.results.append(
                Result(group.id, work, worst.backend, figure, group.against, goal, verdict, {})
            )
            remark = f"target {goal or 'none'}" + (f", {verdict}" if verdict else "")
            text += f"; {name} {figure} ({remark})"
        return f"{text} in {worst.work}"

    def _label(self, ours: Ours) -> str:
        return f" [{ours.name}]" if len(self._backends) > 1 else ""

    def _make_room(self, in_group: bool) -> None:
        """Our scratch needs PyTorch's cached memory. A group's small rows seldom wait for that."""
        if self._on_gpu and (not in_group or torch.cuda.mem_get_info()[0] < SPARE_BYTES):
            torch.cuda.empty_cache()

    def _times(self, workload: Workload, works: list[Work], in_group: bool) -> list[float]:
        if not self._on_gpu:
            return [timing.wall_ms(work) for work in works]
        if workload.host_repeats:
            return timing.median_host_ms(works, workload.host_repeats)
        refill: list[Work] = [partial(workload.output.fill_, POISON)] if workload.refills else []
        if in_group:
            return timing.median_ms(works, [*refill, timing.evict_l2], GROUP_REPEATS)
        return timing.median_ms(works, refill)

    def _measure(self, row: Row, in_group: bool) -> list[Result]:
        self._make_room(in_group)
        torch.manual_seed(1)  # A row gets the same data, whichever other rows run.
        workload = row.make(self._peers)
        self._make_room(in_group)
        right = [is_right(workload, ours) for ours in self._backends]
        if workload.usual:
            workload.peers[USUAL] = partial(workload.usual, self._backends[0])
        contenders: list[Work] = [partial(workload.ours, ours) for ours in self._backends]
        times = self._times(workload, contenders + list(workload.peers.values()), in_group)
        peer_ms = dict(zip(workload.peers, times[len(contenders) :]))
        peers_text = ", ".join(f"{name} {ms:.4g}" for name, ms in peer_ms.items())
        known_ms = {LIMIT: workload.bytes / self._limits[workload.traffic], **peer_ms}

        measured = []
        for ours, ms, correct in zip(self._backends, times, right):
            rate = self._rates[ours.name, row.work] = (workload.indices or workload.bytes) / ms
            if row.against in known_ms:
                ratio, against = known_ms[row.against] / ms, row.against
            else:
                ratio, against = rate / self._rates[ours.name, row.against], f"own {row.own_size}"
            met = ratio >= row.target and known_ms[LIMIT] / ms >= row.share_of_limit
            verdict, goal = verdict_of(correct, row.target, met), target_text(row.target)
            target = f"{goal} x {against}" if goal else f"none; {against}"
            print(
                f"{row.id:3} {row.work:{self._work_width}} {ms:9.4g} {known_ms[LIMIT]:8.4g} "
                f"{ratio:6.3f} {target:20} {verdict:6} {peers_text}{self._label(ours)}",
                flush=True,
            )
            figures = {name: f"{each:.4g}" for name, each in {"spanwide": ms, **peer_ms}.items()}
            measured.append(
                Result(row.id, row.work, ours.name, f"{ratio:.3f}", against, goal, verdict, figures)
            )
        return measured
