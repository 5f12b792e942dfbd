name: distcheck
on: [push, pull_request]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+<URL of this repository>"
      - run: distcheck audit
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: distcheck-report
          path: distcheck-report
