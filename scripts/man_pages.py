"""Usage: man_pages.py BUILD

Rewrites the man pages from what the commands in BUILD/bin print for --help.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGES = {"spanwide": ROOT / "cli/spanwide.1", "spanwide-mpi": ROOT / "mpi/command/spanwide-mpi.1"}
SUMMARIES = {
    "spanwide": "exact reductions, histograms, scatters and random fills of arrays",
    "spanwide-mpi": "exact reductions, dots and histograms of arrays, on many ranks",
}
TERM_COLUMNS = 23  # of a line that describes an option or a command


def printed(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + text if text.startswith(".") else text


def entry(term: str, meaning: str) -> list[str]:
    return [".TP", rf"\fB{escaped(term)}\fR", escaped(meaning)]


def roff(help_text: str) -> list[str]:
    lines = []
    for line in help_text.strip("\n").splitlines():
        term, meaning = line[:TERM_COLUMNS].strip(), line[TERM_COLUMNS:]
        if not line:
            lines += [".PP"]
        elif re.match("(Usage:| {6}) [a-z]", line):
            lines += [rf"\fB{escaped(line.removeprefix('Usage:').strip())}\fR", ".br"]
        elif not line.startswith(" ") or not term:
            lines += [escaped(line.strip())]
        elif line[TERM_COLUMNS - 1] == " " and ("  " in line.strip() or term.startswith("-")):
            lines += entry(term, meaning)
        else:
            lines += [".RS", escaped(line.strip()), ".RE"]
    return lines


def page(binaries: Path, name: str) -> str:
    overview, start, rest = printed(binaries / name, "--help").partition("Options of every command")
    options, _, statuses = rest.partition("Exit status: ")
    usage, _, description = overview.partition("\n")
    lines = [r".\" Made from --help by scripts/man_pages.py."]
    lines += [f'.TH {escaped(name.upper())} 1 "" spanwide']
    lines += [".SH NAME", rf"{escaped(name)} \- {SUMMARIES[name]}"]
    lines += [".SH SYNOPSIS", *roff(usage), ".SH DESCRIPTION", *roff(description)]
    lines += [".SH OPTIONS", *roff(start + options), ".SH COMMANDS"]
    for command in re.findall(r"^  (\w+) ", overview, re.MULTILINE):
        own_help = printed(binaries / name, command, "--help").partition(start)[0]
        lines += [f".SS {command}", *roff(own_help)]
    lines += [".SH ENVIRONMENT"]
    report = json.loads(printed(binaries / "spanwide", "info", "--json", "--backend", "cpu_ref"))
    for setting in report["settings"]:
        lines += entry(setting["name"], setting["help"])
    lines += [".SH EXIT STATUS", *roff(statuses), ".SH SEE ALSO"]
    lines += [f".BR {escaped(other)} (1)" for other in PAGES if other != name]
    return re.sub(r"\.(?:PP|br)\n(?=\.(?:TP|PP|SH)\b)", "", "\n".join(lines)) + "\n"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    for program, path in PAGES.items():
        path.write_text(page(Path(sys.argv[1], "bin"), program))
