# For `kernelgate runner --config runner.yml`. Every key is optional, and so is the file.
# Paths are relative to this file. `kernelgate devices --config runner.yml` checks it.

url: https://kernelgate.example.com     # --url and KERNELGATE_URL come first
token_file: runner.token                # KERNELGATE_RUNNER_TOKEN comes first
work_dir: /var/lib/kernelgate-runner    # default: ~/.cache/kernelgate/runner
cache_gib: 100                          # caches and mirrors are trimmed to this size
cache_days: 30                          # and removed when unused for this long
min_free_gib: 2                         # with less free space, the devices go out of service

features: [lab_a]                       # added to every device
git_hosts: [https://git.example.org]    # other hosts of submodules and LFS files; asked with no login

gpus:                                   # NVIDIA, AMD and Intel GPUs are found without any of this
  # For when a health check fails. Never name the card by index: each tool counts in its own order.
  reset: sudo -n nvidia-smi --gpu-reset -i "$KERNELGATE_PCI_ADDRESS"
  devices:                              # by the id that `kernelgate devices` shows
    nvidia-5d3c9a1e:
      features: [nvlink]

opencl:
  enabled: true                         # false: offer only the declared devices below
  icds: [/opt/intel/oneapi/lib/libintelocl.so]    # drivers besides the installed ones
  devices:
    pocl-0:
      features: [avx512]

devices:                                # devices that are not found without config
  npu-0:
    name: Acme NPU
    driver: acme                        # a feature too, and the `acme` of until="acme >= 2.1"
    features: [accelerator, fp16]
    env: {ACME_DEVICE: "SN-0042"}       # makes a program use this device and no other
    version: acme-smi --driver-version
    health: /opt/checks/vector-add      # exits 0 when the device works; runs in the sandbox
    paths: [/opt/checks, /dev/accel/accel0]       # files that jobs may read, and the device's nodes
    reset: sudo -n acme-smi --reset SN-0042       # runs outside the sandbox
    hardware: npu                       # devices with the same value take turns

images:
  registries: [registry.example.com/ci] # where a suite's `image` may come from; default: nowhere
  cdi_dirs: [/etc/cdi, /var/run/cdi]    # the specs that bring a driver into an image

sandbox:
  enabled: true                         # false: only trusted authors' jobs are taken
  network: false                        # true gives every job this machine's network
  setup_network: none                   # whose `setup` step has it: none, trusted or all
  paths: [/opt/toolchain]               # more that jobs may read
  pass_env: [CMAKE_PREFIX_PATH]         # more variables that jobs inherit
  processes: 4096                       # processes and threads of one program, at once
  output_mib: 1024                      # output of one program
  memory_gib: 48                        # of one job; default: four fifths of the machine's
  disk_gib: 100                         # written by one job, in its folder and the caches
  job_minutes: 360
