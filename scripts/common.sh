# shellcheck shell=bash
# What the scripts share: installing missing packages, and building. Nothing here writes to
# standard output or reads standard input, which belong to the program that runs afterwards.

root=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
build=$root/build
# Debian's Python packages serve this one, whichever is on the PATH.
python=/usr/bin/python3

say() {
    printf 'spanwide: %s\n' "$*" >&2
}

step() {
    printf '\n== %s (at %d s)\n' "$1" "$SECONDS"
} >&2

fail() {
    say "$@"
    exit 1
}

# Asks for the thing itself, so that a copy from anywhere else counts too.
is_present() {
    case $1 in
    gcc) command -v "${CC:-cc}" ;;
    g++) command -v "${CXX:-c++}" ;;
    libc6-dev) "${CC:-cc}" -E -include stdio.h -x c /dev/null ;;
    abigail-tools) command -v abidiff ;;
    bubblewrap) command -v bwrap ;;
    xz-utils) command -v xz ;;
    dpkg-dev) command -v dpkg-shlibdeps ;;
    ninja-build) command -v ninja ;;
    check) pkg-config --exists check ;;
    libdlpack-dev) "${CC:-cc}" -E -include dlpack/dlpack.h -x c /dev/null ;;
    libelf-dev) pkg-config --exists libelf ;;
    libgmp-dev) pkg-config --exists gmp ;;
    libjansson-dev) pkg-config --exists jansson ;;
    libmpfr-dev) pkg-config --exists mpfr ;;
    libmsgpack-dev) pkg-config --exists msgpack-c || pkg-config --exists msgpack ;;
    libopenmpi-dev) command -v mpicc ;;
    openmpi-bin) command -v mpirun ;;
    libpthreadpool-dev) "${CC:-cc}" -E -include pthreadpool.h -x c /dev/null ;;
    libmxml-dev) pkg-config --exists mxml ;;
    libxxhash-dev) pkg-config --exists libxxhash ;;
    python3-dev) test -e "$("$python" -c 'import sysconfig; print(sysconfig.get_config_h_filename())')" ;;
    python3-venv) "$python" -c 'import ensurepip' ;;
    python3-pyelftools) "$python" -c 'import elftools' ;;
    python3-*) "$python" -c "import ${1#python3-}" ;;
    lib* | rocm-* | qemu-user | gcc-aarch64-*)
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1") == installed ]]
        ;;
    *) command -v "$1" ;;
    esac
} >/dev/null 2>&1 </dev/null

# Takes the names of Debian packages.
install_missing() {
    local package missing=() as_root=()
    for package in "$@"; do
        is_present "$package" || missing+=("$package")
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    command -v apt-get >/dev/null ||
        fail "this is not Debian or Ubuntu, so install your system's packages for: ${missing[*]}"
    if (($(id -u) != 0)); then
        command -v sudo >/dev/null ||
            fail "there is no sudo, so run as root: apt-get update && apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing with apt-get: ${missing[*]}"
    # One unreachable third-party source fails the update, and need not stop the installation.
    "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists at hand"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" ||
        fail "apt-get could not install: ${missing[*]}"
} >&2 </dev/null

# conda_forge create|install PREFIX PACKAGE...
conda_forge() {
    command -v micromamba >/dev/null || fail "installing ${*:3} needs micromamba on the PATH"
    say "installing from conda-forge into $2: ${*:3}"
    micromamba "$1" --yes --quiet --prefix "$2" --override-channels --channel conda-forge "${@:3}" ||
        fail "micromamba could not install them"
} >&2 </dev/null

# conda_environment PREFIX PACKAGE... makes it anew, unless it was made from that list.
conda_environment() {
    if ! grep -qsxF "${*:2}" "$1/packages.txt"; then
        rm -rf "$1"
        conda_forge create "$@"
        echo "${*:2}" >"$1/packages.txt"
    fi
}

# shellcheck disable=SC2034 # for the scripts that read this file
{
    build_packages=(gcc libc6-dev cmake ninja-build pkg-config libjansson-dev libpthreadpool-dev
        libmxml-dev libxxhash-dev)
    test_packages=(g++ check libgmp-dev libmpfr-dev libopenmpi-dev openmpi-bin python3-msgpack
        python3-numpy python3-pyelftools python3-pytest abigail-tools dpkg-dev file git
        libdlpack-dev python3-dev python3-hypothesis python3-venv libelf-dev libmsgpack-dev)
    fuzz_packages=(clang libclang-rt-dev)
    hip_packages=(hipcc libamdhip64-dev libhiprand-dev librocrand-dev rocm-device-libs)
}

check_cmake() {
    local version
    version=$(cmake --version)
    [[ $version =~ ([0-9]+)\.([0-9]+) ]] || fail "cannot read CMake's version from: $version"
    ((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2] >= 3025)) ||
        fail "CMake is ${BASH_REMATCH[0]}, and the least is 3.25, as in Debian 12 and Ubuntu 24.04." \
            "On an older system, 'pipx install cmake' gives a new one."
}

# build_target TARGET [CMAKE_OPTION...] builds in build/, which keeps the options it already has.
build_target() {
    local target=$1 log=$build/build.log lock options=("${@:2}")
    check_cmake
    mkdir -p "$build" || fail "cannot create $build"
    exec {lock}<"$build" # two scripts in one pipeline must not build at once
    flock "$lock"
    if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$build/CMakeCache.txt"; then
        # The build folder is new, or has been moved.
        options=(--fresh -G Ninja -DSPANWIDE_GPUS=present "${options[@]}")
    fi
    if [[ $target == all || ! -e $build/bin/spanwide ]]; then
        say "building; GPU kernels take some minutes the first time. The log is $log"
    fi
    if ! { cmake -S "$root" -B "$build" "${options[@]}" &&
        cmake --build "$build" --parallel "$(nproc)" --target "$target"; } >"$log" 2>&1; then
        tail -n 60 "$log"
        fail "the build failed; the whole log is $log"
    fi
    exec {lock}<&-
} >&2 </dev/null

# Takes a pattern for the names of parts.
say_left_out() {
    sed -nE "s/^ *($1) +left out: /spanwide: left out \\1: /p" "$build/summary.txt" >&2
}
