# A repository config for a compiled Python package, shaped like pyopencl. Copy it to .github/kernelgate.yml.
devices:
  oclgrind: {match: simulator, required: false}
suites:
  tests:
    type: pytest
    root: test
    sources: [/pyopencl/, /src/, /test/]
    include_dirs: [pyopencl/cl]
    # Installs the commit under test. pip needs the runner's sandbox to have a network, or a folder of wheels.
    build: python3 -m venv .venv && .venv/bin/pip install ".[test]"
    python: .venv/bin/python
    devices: [cpu, gpu]
    timeout: 600
  races:
    type: pytest
    root: test
    sources: [/pyopencl/, /src/, /test/]
    include_dirs: [pyopencl/cl]
    build: python3 -m venv .venv && .venv/bin/pip install ".[test]"
    python: .venv/bin/python
    # The simulator is slow, so it runs a few tests.
    devices: [oclgrind]
    variants:
      default: {tests: ["test/test_clrandom.py::*"]}
