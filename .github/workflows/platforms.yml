# deskhand on real Windows and macOS. This workflow has never run.
name: platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  host:
    name: host layer and file tasks (${{ matrix.os }}, ${{ matrix.python }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --constraint constraints.txt . hypothesis pytest pytest-timeout
      - run: python -m pytest tests/host tests/cli/test_sessions.py tests/tasks
      - if: ${{ !cancelled() && runner.os == 'Windows' }}
        run: python -m pytest tests/windows
      - if: ${{ !cancelled() && runner.os == 'macOS' }}
        run: make -C c

  conformance:
    name: conformance (${{ matrix.os }})
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: python -m pip install --constraint constraints.txt '.[verify]'
      # It names a permission that the runner lacks, which would explain a failure below.
      - run: deskhand status
      - run: deskhand --headed verify | tee verify.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: verify-${{ matrix.os }}
          path: verify.json
