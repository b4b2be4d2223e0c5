"""The build, installed outside the checkout and then moved."""

import json
import os
import runpy
import shutil
from pathlib import Path

import pytest
from user import BUILD, HERE, LIBDIR, PARTS, SOURCE, VERSION
from user import configure, files_in, first_by_pkg_config, pkg_config, run

HAS_MPI = "mpi" in PARTS
needs_mpi = pytest.mark.skipif(not HAS_MPI, reason="this build has no MPI")
MAJOR, MINOR, _ = map(int, VERSION.split("."))
HEADERS = [
    str(header.relative_to(folder))
    for folder in [SOURCE / "api/include"] + [SOURCE / "mpi/include"] * HAS_MPI
    for header in sorted(folder.rglob("*.h"))
]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    first = tmp_path_factory.mktemp("installed") / "prefix"
    run("cmake", "--install", BUILD, "--prefix", first)
    return first.rename(first.with_name("a moved tree"))


@pytest.fixture(scope="module")
def consumer(prefix: Path) -> Path:
    build = prefix.with_name("consumer")
    wanted = [f"-DWANTED_VERSION={MAJOR}.0", "-DWANTED_COMPONENTS=" + "mpi" * HAS_MPI]
    configure(HERE / "consumer", build, f"-DCMAKE_PREFIX_PATH={prefix}", *wanted)
    run("cmake", "--build", build)
    return build


def test_c_and_cpp_programs_by_find_package(prefix: Path, consumer: Path) -> None:
    assert run(consumer / "first") == "1\n"
    assert run(consumer / "which") == f"42 {prefix / LIBDIR}/libspanwide-cpu.so\n"
    assert f"[libspanwide.so.{MAJOR}]" in run("readelf", "--dynamic", consumer / "first")


@pytest.mark.parametrize(
    "version, components, message",
    [
        (f"{MAJOR}.{MINOR + 1}", "", "compatible with requested version"),
        (f"{MAJOR + 1}.0", "", "compatible with requested version"),
        (VERSION, "absent", "The component absent is missing"),
    ],
)
def test_find_package_refuses(consumer: Path, version: str, components: str, message: str) -> None:
    wanted = [f"-DWANTED_VERSION={version}", f"-DWANTED_COMPONENTS={components}"]
    assert message in configure(HERE / "consumer", consumer, *wanted, fails=True)


def test_pkg_config(prefix: Path, tmp_path: Path) -> None:
    assert pkg_config(prefix / LIBDIR, "--modversion", "spanwide") == [VERSION]
    assert first_by_pkg_config(prefix / LIBDIR, tmp_path) == "1\n"


@needs_mpi
def test_mpi_programs(prefix: Path, consumer: Path, tmp_path: Path) -> None:
    flags = pkg_config(prefix / LIBDIR, "--cflags", "--libs", "spanwide_mpi")
    flags += [f"-Wl,-rpath,{prefix / LIBDIR}"]
    run(os.environ["MPICC"], HERE / "consumer/ranks.c", "-o", tmp_path / "ranks", *flags)
    ranks = [consumer / "ranks_c", ":", "-n", "1", consumer / "ranks_cpp"]
    output = run(os.environ["MPIEXEC"], "-n", "1", *ranks, ":", "-n", "1", tmp_path / "ranks")
    assert output.count("planted") == 3


def test_the_command_finds_every_plugin_from_any_folder(prefix: Path, tmp_path: Path) -> None:
    (tmp_path / "lib").mkdir()
    for decoy in "libspanwide-cpu.so", "lib/libspanwide-cpu.so", f"lib/libspanwide.so.{MAJOR}":
        (tmp_path / decoy).touch()
    report = json.loads(run(prefix / "bin/spanwide", "info", "--json", cwd=tmp_path))
    backends = {backend["name"]: backend for backend in report["backends"]}
    for name in set(PARTS) - {"mpi"}:
        path, problem = backends[name]["path"], backends[name]["problem"]
        assert (path or problem).startswith(str(prefix))
        assert problem is None or "no device" in problem or "driver" in problem


def test_nothing_points_back(prefix: Path) -> None:
    for path in (prefix / LIBDIR).rglob("*.*"):
        if path.suffix in (".cmake", ".pc"):
            for folder in SOURCE, BUILD, prefix.parent:
                assert str(folder) not in path.read_text(), path
    for path in [*prefix.glob("bin/*"), *(prefix / LIBDIR).glob("*.so")]:
        for line in run("readelf", "--dynamic", path).splitlines():
            if "PATH)" in line:
                entries = line.split("[")[1].split(":")
                assert all(entry.startswith("$ORIGIN") for entry in entries), path


def test_the_headers_and_the_licence_are_there(prefix: Path) -> None:
    assert "spanwide.h" in HEADERS and set(HEADERS) <= files_in(prefix / "include")
    assert (prefix / "share/doc/spanwide/LICENSE").read_text() == (SOURCE / "LICENSE").read_text()


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("compiler, language, year", [("CC", "c", 99), ("CXX", "c++", 11)])
def test_each_header_stands_alone(
    prefix: Path, tmp_path: Path, header: str, compiler: str, language: str, year: int
) -> None:
    source = tmp_path / "alone"
    source.write_text(f"#include <{header}>\n" * 2)
    flags = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Wundef", "-Werror"]
    if header == "spanwide/mpi.h":
        flags += ["-isystem" + folder for folder in os.environ["MPI_INCLUDES"].split(":") if folder]
    flags += [f"-std={language}{year}", f"-I{prefix}/include", "-fsyntax-only", "-x", language]
    run(os.environ[compiler], *flags, source)


@pytest.mark.parametrize("name", ["spanwide", pytest.param("spanwide-mpi", marks=needs_mpi)])
def test_the_man_page_says_what_the_help_does(prefix: Path, name: str) -> None:
    page = runpy.run_path(str(SOURCE / "scripts/man_pages.py"))["page"](prefix / "bin", name)
    assert r"\-\-skip\-nan" in page and "SPANWIDE_THREADS" in page
    installed = (prefix / f"share/man/man1/{name}.1").read_text()
    assert installed == page, f"run: python3 scripts/man_pages.py {BUILD}"


def test_the_example_backend_builds_and_conforms(prefix: Path, tmp_path: Path) -> None:
    source = shutil.copytree(SOURCE / "examples/backend", tmp_path / "backend")
    configure(source, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release")
    run("cmake", "--build", tmp_path)
    command = [prefix / "bin/spanwide", "--backend", tmp_path / "libspanwide-example.so"]
    assert "Example device" in run(*command, "info")
    # What it lacks is skipped. For the operations that it has, that is only features.
    run(*command, "conformance", "--report", tmp_path / "report.json")
    cases = json.loads((tmp_path / "report.json").read_text())["runs"][0]["cases"]
    own = [case for name, case in cases.items() if name.startswith(("fill/", "copy/", "gather/"))]
    reasons = {case["reason"].partition("support ")[2] for case in own if "reason" in case}
    assert reasons == {"SW_FROM_END", "scatters and gathers along an axis"}
