name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  make:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    # The linters' findings depend on their versions, and Ubuntu has Chromium only as a snap.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [demo, test-all, lint]
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: make ${{ matrix.target }}
