name: serving

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  contract:
    name: TF Serving with TFX ${{ matrix.stack }}
    runs-on: ubuntu-24.04 # TFX 1.21's wheels need its glibc 2.39.
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        stack: ["1.16", "1.21"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make install STACK=${{ matrix.stack }}
      # The suite starts the stack's image through serving/compose.yaml.
      - run: .venv/bin/pytest tests/serving/contract
        env:
          # Fail rather than skip if no real TF Serving can be started.
          TEXTMILL_REQUIRE_TF_SERVING: "1"
