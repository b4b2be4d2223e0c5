"""Holds each release's generated cases to the names and digests that they had.

Run with a report of `quick` and the list of `full`, this prints the file for a new release.
"""

import hashlib
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

# A file has a hash for each group that its release added or enlarged, and must never be edited.
FILES = sorted(Path(__file__).with_name("released-groups").glob("*.json"))
RELEASES = [json.loads(path.read_text()) for path in FILES]


def operation_and_group(name):
    operation, group = name.removeprefix("chunked-").split("/")[:2]
    return operation, re.sub(r"-\d+$", "", group)


def hash_groups(digests, operations):
    """Hashes the names and digests of each group. Later operations are left out."""
    groups = defaultdict(hashlib.sha256)
    for name, digest in sorted(digests.items()):
        operation, group = operation_and_group(name)
        if operation in operations:
            groups[group].update(f"{name} {digest}\n".encode())
    return {group: state.hexdigest()[:16] for group, state in groups.items()}


def changed_groups(tier, digests):
    assert RELEASES
    changed = []
    for release in RELEASES:
        found = hash_groups(digests, release["operations"])
        changed += [group for group, stored in release[tier].items() if found.get(group) != stored]
    return changed


def new_release(report, names):
    cases = json.loads(Path(report).read_text())["runs"][0]["cases"]
    full = dict.fromkeys(Path(names).read_text().split(), "")
    release = {"operations": sorted({operation_and_group(name)[0] for name in full})}
    for tier, digests in ("quick", {name: cases[name]["digest"] for name in cases}), ("full", full):
        known = {pair for each in RELEASES for pair in each[tier].items()}
        found = hash_groups(digests, release["operations"])
        # The other cases draw nothing, so later releases may add to their groups.
        release[tier] = {
            group: found[group]
            for group in sorted(found)
            if group.startswith(("quick-", "full-")) and (group, found[group]) not in known
        }
    return release


if __name__ == "__main__":
    print(json.dumps(new_release(*sys.argv[1:]), indent=1))
