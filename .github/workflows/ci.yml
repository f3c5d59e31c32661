name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      LMCORE_DATA: ${{ github.workspace }}/../corpora
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/setup-node@v7 # for JupyterHub's proxy
        with:
          node-version: 26
      - name: Fetch the corpora
        run: pip install . && lmcore data fetch --to "$LMCORE_DATA"
      - run: bash .ci/run
