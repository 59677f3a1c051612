name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  nox:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the packaging check installs from a git URL of this clone
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run
