"""What cpack makes of the build."""

import re
import shutil
from pathlib import Path

import pytest
from user import BUILD, LIBDIR, PARTS, SOURCE, VERSION, configure, files_in, run

RUNTIME = "libspanwide" + VERSION.split(".")[0]
# Each package's part of the build, one of its files, and what it must depend on.
PACKAGES = {
    RUNTIME: ("cpu", f"{LIBDIR}/libspanwide-cpu.so", ["libc6", "libpthreadpool0"]),
    "libspanwide-dev": ("cpu", f"{LIBDIR}/libspanwide.so", [RUNTIME]),
    "spanwide": ("cpu", "share/man/man1/spanwide.1", [RUNTIME, "libjansson4", "libmxml1"]),
    "libspanwide-cuda": ("cuda", f"{LIBDIR}/libspanwide-cuda.so", [RUNTIME, "libc6"]),
    "libspanwide-hip": (
        "hip",
        f"{LIBDIR}/libspanwide-hip.so",
        [RUNTIME, "libc6"],
    ),
    "spanwide-mpi": ("mpi", "bin/spanwide-mpi", [RUNTIME, "libjansson4"]),
    "libspanwide-mpi-dev": ("mpi", "include/spanwide/mpi.h", ["spanwide-mpi", "libspanwide-dev"]),
}
BUILT = [name for name, (part, _, _) in PACKAGES.items() if part in PARTS]


@pytest.fixture(scope="module")
def made(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with the packages, each unpacked under its name, and the tarball under tar/."""
    folder = tmp_path_factory.mktemp("packages")
    # Compressing the GPU plugins once, for the tarball, is enough.
    run("cpack", "-B", folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=none", cwd=BUILD)
    for package in folder.glob("*.deb"):
        run("dpkg-deb", "--extract", package, folder / package.name.split("_")[0])
    (tarball,) = folder.glob(f"spanwide-{VERSION}-linux-*.tar.gz")
    (folder / "tar").mkdir()
    run("tar", "-xf", tarball, "-C", folder / "tar", "--strip-components=1")
    return folder


def package_named(made: Path, name: str) -> Path:
    (package,) = made.glob(f"{name}_{VERSION}_*.deb")
    return package


def test_the_tarball_serves_the_manuals_recipes(made: Path, tmp_path: Path) -> None:
    manual = (SOURCE / "docs/installing.md").read_text()
    (by_cmake,) = re.findall(r"```cmake\n(find_package[^`]*)```", manual)
    (by_shell,) = re.findall(r"```sh\n(cc [^`]*)```", manual)
    shutil.copy(SOURCE / "examples/first.c", tmp_path / "program.c")
    start = "cmake_minimum_required(VERSION 3.25)\nproject(user C)\n"
    (tmp_path / "CMakeLists.txt").write_text(
        f"{start}add_executable(program program.c)\n{by_cmake}"
    )
    configure(tmp_path, tmp_path, f"-DCMAKE_PREFIX_PATH={made / 'tar'}")
    run("cmake", "--build", tmp_path)
    run("sh", "-c", by_shell, cwd=tmp_path, PKG_CONFIG_PATH=f"{made}/tar/{LIBDIR}/pkgconfig")
    assert run(tmp_path / "program") == run(tmp_path / "a.out") == "1\n"
    assert str(made / "tar") in run(made / "tar/bin/spanwide", "info", "--backend", "cpu")


def test_each_file_is_in_one_package(made: Path) -> None:
    assert {path.name.split("_")[0] for path in made.glob("*.deb")} == set(BUILT)
    packaged = [file for name in BUILT for file in files_in(made / name / "usr")]
    assert sorted(packaged) == sorted(files_in(made / "tar"))


@pytest.mark.parametrize("name", BUILT)
def test_contents_and_dependencies(made: Path, name: str) -> None:
    part, file, needed = PACKAGES[name]
    files = files_in(made / name / "usr")
    assert files == {file} if part in ("cuda", "hip") else file in files
    depends = run("dpkg-deb", "--field", package_named(made, name), "Depends")
    for other in needed:
        assert (f"{other} (= {VERSION})" if other in PACKAGES else other) in depends
    if "mpi" not in name:
        assert not any(heavy in depends for heavy in ("mpi", "hip", "cuda", "nvidia"))


def test_the_library_is_announced(made: Path) -> None:
    package = package_named(made, RUNTIME)
    assert run("dpkg-deb", "--info", package, "triggers") == "activate-noawait ldconfig\n"
    assert f" {RUNTIME} (>= {VERSION})" in run("dpkg-deb", "--info", package, "shlibs")


def test_the_command_needs_only_the_runtime(made: Path, tmp_path: Path) -> None:
    for name in RUNTIME, "spanwide":
        run("dpkg-deb", "--extract", package_named(made, name), tmp_path)
    (tmp_path / "data").write_bytes(bytes([1, 2, 250]))
    command = [tmp_path / "usr/bin/spanwide", "--backend=cpu", "reduce", "sum", "--dtype=u8"]
    assert run(*command, tmp_path / "data") == "253\n"
