# This workflow has not been run yet. In particular, the tests have never run on macOS or Windows.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test needs the released commit
          path: lispy
      - uses: actions/checkout@v4
        with:
          repository: kody-w/lisppy
          ref: 5e3a2e3275825ffecdbc4b12541aff48d7ff235e
          path: reference
      - uses: actions/setup-go@v5
        with:
          go-version-file: lispy/go.mod
          cache-dependency-path: lispy/**/go.sum
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        working-directory: lispy
        env:
          LISPY_CONFORMANCE: ${{ github.workspace }}/reference/spec/v1/conformance.json

  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-python@v5
        id: older
        with:
          python-version: "3.12"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - run: go test -timeout 30m ./...
        env:
          LISPY_TEST_PYTHONS: ${{ steps.older.outputs.python-path }}
