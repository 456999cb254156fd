suites:
  kernels:
    type: pytest
    root: kernels
    include_dirs: [kernels/include]
    devices: [cpu]
