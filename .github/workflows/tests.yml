name: tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  tox:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.13"]
        environments: [tests]
        include:
          - os: ubuntu-latest
            python: "3.11"
            environments: lint,properties,lowest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: pip install tox
      - run: tox -e "${{ matrix.environments }}"
