"""Runs clang-tidy once on each tracked C and C++ source, with a command from the first build folder
that compiles it. Fails if a source has none. The kernels are read through the emulator's build.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# These use the CUDA toolkit's C++ headers, which are too new for clang-tidy to parse.
FOR_NVCC_ALONE = {"bench/calls/peers.cu"}
# The analyzer spends its whole budget of paths on each instantiation of a kernel, on each test and
# on each sweep of conformance cases. Those get a tenth of what other code gets.
WHOLE_BUDGET = 225000
FOR_GCC_ALONE = re.compile(r" (-mstringop-strategy=\w+|-fno-fat-lto-objects)")

Entry = dict[str, str]


def tracked_sources() -> set[str]:
    listing = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp", "*.cu"], cwd=ROOT)
    return set(os.fsdecode(listing).splitlines()) - FOR_NVCC_ALONE


def entries_of(build: Path) -> dict[str, Entry]:
    entries: list[Entry] = json.loads((build / "compile_commands.json").read_text())
    return {
        os.path.relpath(entry["file"], ROOT): entry
        for entry in entries
        if " -x cu " not in entry["command"]
    }


def passes(entry: Entry, budget: int) -> bool:
    source = Path(entry["file"])
    command = ["clang-tidy", "--quiet", str(source)]
    is_test = any(source.is_relative_to(ROOT / top) for top in ("tests", "conformance/cases"))
    if source.suffix == ".cu" or is_test:
        budget //= 10
    for word in ("-analyzer-config", f"max-nodes={budget}"):
        command += ["--extra-arg=-Xclang", f"--extra-arg={word}"]
    entry = {**entry, "command": FOR_GCC_ALONE.sub("", entry["command"])}
    # Given a whole build, clang-tidy would read a source again for each target that has it.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
        result = subprocess.run([*command, "-p", folder], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true", help="give the analyzer 10 times as long")
    parser.add_argument("builds", nargs="+", type=Path)
    arguments = parser.parse_args()
    check = partial(passes, budget=WHOLE_BUDGET if arguments.whole else WHOLE_BUDGET // 10)
    unread = tracked_sources()
    chosen: list[Entry] = []
    for build in arguments.builds:
        entries = entries_of(build)
        chosen += [entries[name] for name in sorted(entries.keys() & unread)]
        unread -= entries.keys()
    for name in sorted(unread):
        print(f"{name}: no build compiles it, so clang-tidy cannot read it")

    chosen.sort(key=lambda entry: entry["file"].endswith(".c"))  # the slow C++ first
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        failures = list(pool.map(check, chosen)).count(False)
    print(f"clang-tidy read {len(chosen)} sources and found problems in {failures}")
    return 1 if failures or unread else 0


if __name__ == "__main__":
    sys.exit(main())
