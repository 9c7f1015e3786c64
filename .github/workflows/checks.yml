name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  all:
    name: Every check, with Wine and QEMU
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  native:
    name: ${{ matrix.target }}, Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: linux, python: "3.13" }
          - { runner: ubuntu-24.04-arm, target: linux-arm, python: "3.12" }
          - { runner: windows-2025, target: windows, python: "3.12" }
          - { runner: macos-15, target: macos, python: "3.12" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test,ship]"
      - name: The engine's tests and the pinned hashes
        # These runners have no OpenGL 3.3, so the tests that draw must be free to skip.
        run: >-
          CI=false python -m pytest -q -n 2
          tests/{algorithms,collision,compiler,components,dynamics,ecs,hooks,jit,systems,world}
          tests/test_maths.py tests/releases/test_{tripwires,recordings}.py
      - name: Ship the platformer, and have it win
        run: |
          ecsphys ship platformer
          dist/platformer-${{ matrix.target }}/platformer --headless --autoplay
      - run: python tools/wheels.py ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.whl
            dist/*.zip
