"""examples/deposit.c gives one grid on any number of ranks, if it rounds once."""

import os
import subprocess


def checksums(ranks):
    words = [os.environ["MPIEXEC"], "-n", str(ranks), os.environ["DEPOSIT"], "10007", "5"]
    environment = {**os.environ, "SPANWIDE_BACKEND": "cpu"}
    done = subprocess.run(words, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return [line.split()[0] for line in done.stdout.splitlines()]


def test_only_the_exact_grid_is_the_same_on_any_number_of_ranks():
    once, twice = zip(*map(checksums, (1, 2, 3)))
    assert once == (twice[0],) * 3  # One rank makes a single call, which rounds once.
    assert len(set(twice)) == 3
