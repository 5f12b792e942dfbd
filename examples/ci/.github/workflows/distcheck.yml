name: distcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install "git+<URL of this repository>"
      - run: distcheck audit
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: distcheck-report
          path: distcheck-report
