"""What scripts/build-release made. scripts/check-wheel runs this where only glibc is installed."""

import ctypes
import os
import re
import subprocess
from importlib.metadata import files, version
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

import spanwide as sw

ROOT = Path(__file__).resolve().parents[3]
TARBALL = Path(os.environ["TARBALL"])
TREES = {
    "wheel": [Path(each.locate()) for each in files("spanwide")],
    "tarball": [each for each in TARBALL.rglob("*") if each.is_file()],
}
C_LIBRARY = re.compile(r"(lib(c|m|dl|rt|pthread)|ld-linux-x86-64)\.so")
# Each bundled part has words that its licence must hold.
BUNDLED = {
    **dict.fromkeys(["cuda-runtime", "curand"], "NVIDIA Corporation"),
    **dict.fromkeys(["libamdhip64", "libhiprand", "librocrand"], "Advanced Micro Devices"),
    "rocm-device-libs": "Advanced Micro Devices",
    "gcc-runtime": "GCC RUNTIME LIBRARY EXCEPTION",
    "libdlpack": "DLPack Contributors",
    "libjansson": "Petri Lehtinen",
    "libmxml": "Apache License",
    "libpthreadpool": "Georgia Institute of Technology",
    "libxxhash": "Yann Collet",
}
each_tree = pytest.mark.parametrize("tree", TREES.values(), ids=TREES)


def test_this_system_is_old_and_bare():
    assert os.confstr("CS_GNU_LIBC_VERSION") == "glibc 2.28"
    assert not Path("/usr").exists()


@each_tree
def test_binaries_need_only_the_c_library_and_each_other(tree):
    binaries = [path for path in tree if path.read_bytes().startswith(b"\x7fELF")]
    assert {f"libspanwide-{name}.so" for name in ("cpu", "cuda", "hip")} < {
        path.name for path in binaries
    }
    for path in binaries:
        with path.open("rb") as file:
            tags = list(ELFFile(file).get_section_by_name(".dynamic").iter_tags())
        needed = {tag.needed for tag in tags if tag.entry.d_tag == "DT_NEEDED"}
        assert {each for each in needed if not C_LIBRARY.match(each)} < {p.name for p in tree}
        for tag in tags:
            folders = getattr(tag, "rpath", getattr(tag, "runpath", "$ORIGIN")).split(":")
            assert all(each.startswith("$ORIGIN") for each in folders), path
        if path.name.startswith("libspanwide"):
            ctypes.CDLL(path, os.RTLD_NOW)


@each_tree
def test_each_bundled_part_has_its_licence(tree):
    licences = {path.stem: path.read_text() for path in tree if path.parent.name == "bundled"}
    assert licences.keys() == BUNDLED.keys()
    assert [part for part, words in BUNDLED.items() if words not in licences[part]] == []


def test_it_has_the_architectures_that_the_manual_names():
    manual = (ROOT / "docs/building.md").read_text()
    table = manual.partition("| GPUs | Targets |")[2].partition("\n\n")[0]
    assert re.findall(r"gfx\w+", sw.build_summary()) == re.findall(r"gfx\w+", table)
    sentence = manual.partition("machine code for each of")[2].partition("(")[0]
    assert re.findall(r"(\d+)-real", sw.build_summary()) == re.findall(r"sm_(\d+)", sentence)


@pytest.mark.parametrize("command", ["spanwide", TARBALL / "bin/spanwide"], ids=TREES)
def test_the_cpu_gives_the_releases_bits(command, tmp_path):
    output = subprocess.check_output([command, "report", "--backend=cpu"], cwd=tmp_path, text=True)
    assert re.search(rf"^SAME: cpu .* spanwide {version('spanwide')}$", output, re.MULTILINE)
