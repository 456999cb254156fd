# A repository config for a lit suite that CMake configures, shaped like intel/llvm-test-suite's SYCL tests.
# Copy it to .github/kernelgate.yml.
devices:
  intel-gpu: {match: "gpu && intel"}
suites:
  sycl:
    type: lit
    root: SYCL
    # Writes build/SYCL/lit.site.cfg.py. The tests compile themselves, so there is no `build`.
    configure: >-
      cmake -S . -B build -DTEST_SUITE_SUBDIRS=SYCL -DCMAKE_CXX_COMPILER=clang++
      -DTEST_SUITE_COLLECT_CODE_SIZE=OFF
    build_dir: build/SYCL
    args: [--param, sycl_be=level_zero, --param, target_devices=gpu]
    devices: [intel-gpu]
    timeout: 600
    variants:
      default: {}
      # `UNSUPPORTED: ze_debug4` and `XFAIL: ze_debug4` see this feature.
      ze-debug: {env: {ZE_DEBUG: "4"}, features: [ze_debug4]}
