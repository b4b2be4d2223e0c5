# actionlint checks this file, but it has never run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        name: [tests, wheel]
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    container:
      image: debian:12
      # The wheel is tried in a sandbox, which needs namespaces.
      options: --privileged --shm-size=2g
    defaults:
      run:
        shell: bash
    steps:
      - name: Prepare the container
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends bzip2 ca-certificates git python3
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none

      - if: matrix.name == 'tests'
        name: Install CUDA
        run: |
          micromamba create --yes --prefix /opt/cuda --override-channels --channel conda-forge \
              cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static cuda-profiler-api \
              libcurand-dev libcusparse-dev
          echo CUDACXX=/opt/cuda/bin/nvcc >>"$GITHUB_ENV"
      - if: matrix.name == 'tests'
        run: .ci/run

      - if: matrix.name == 'wheel'
        run: scripts/build-release && scripts/check-wheel
      - if: matrix.name == 'wheel'
        uses: actions/upload-artifact@v4
        with:
          name: spanwide
          path: build-wheel/dist/
