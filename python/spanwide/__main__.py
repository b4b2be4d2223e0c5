"""The `spanwide` command, which is a program inside the package."""

import os
import signal
import sys

from ._device import BUILT_FILES


def main() -> None:
    program = os.path.join(BUILT_FILES, "bin", "spanwide")
    if not os.path.exists(program):
        sys.exit("spanwide: this package was built with SPANWIDE_COMMAND=OFF")
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(program, ["spanwide", *sys.argv[1:]])


if __name__ == "__main__":
    main()
