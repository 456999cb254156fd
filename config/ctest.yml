# A repository config for CTest and GoogleTest, shaped like MIOpen. Copy it to .github/kernelgate.yml.
devices:
  amd-gpu: {match: "gpu && amd"}
suites:
  library:
    type: ctest
    root: test
    sources: [/src/, /include/, /test/]
    include_dirs: [include, src/include]
    # Commands see the variant's environment.
    configure: cmake -S . -B build -DMIOPEN_TEST_HALF="$HALF"
    build: cmake --build build --target tests --parallel "$(nproc)"
    build_dir: build
    build_timeout: 14400
    devices: [amd-gpu]
    timeout: 900
    variants:
      float: {env: {HALF: "Off"}}
      half: {env: {HALF: "On"}, tests: ["*conv*"]}
    # Kernels are compiled at run time, so no target links them to a test.
    rules:
      - {changed: ["src/kernels/MIOpenPooling*"], run: ["*pooling*"]}
