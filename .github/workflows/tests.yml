# Runs the README's commands from a fresh clone, on each system, with the oldest Python and the newest.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}

      - if: runner.os != 'Windows'
        run: scripts/rondel run examples/xorveil/first_blood.rules --seed 2
      - if: runner.os != 'Windows'
        run: scripts/test -ra

      # Set-up runs in Windows PowerShell 5.1, which every Windows has, and the tests in PowerShell 7.
      - if: runner.os == 'Windows'
        shell: powershell
        run: scripts/rondel.ps1 run examples/xorveil/first_blood.rules --seed 2
      - if: runner.os == 'Windows'
        shell: pwsh
        run: scripts/test.ps1 -ra
