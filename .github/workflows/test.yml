name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The test suite's own helpers need a POSIX system, so Windows gets only the smoke run below.
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          # One test syncs with the released commit.
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/lint
        if: runner.os == 'Linux' && matrix.python == '3.11'
      - run: scripts/test

  smoke:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, macos-15-intel, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install .
      - run: python scripts/smoke.py

  # Alpine has no onnxruntime. Debian 11 has SQLite 3.34.
  smoke-other-linux:
    strategy:
      fail-fast: false
      matrix:
        image: ["python:3.13-alpine", "python:3.11-slim-bullseye"]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - run: docker run --rm -v "$PWD:/somtum" -w /somtum "$IMAGE" sh -c 'pip install . && python scripts/smoke.py'
        env:
          IMAGE: ${{ matrix.image }}
