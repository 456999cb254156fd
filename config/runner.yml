# For `kernelgate runner --config runner.yml`. Every key is optional, and so is the file.
# Paths are relative to this file. `kernelgate devices --config runner.yml` checks it.

url: https://kernelgate.example.com     # --url and KERNELGATE_URL come first
token_file: runner.token                # KERNELGATE_RUNNER_TOKEN comes first
work_dir: /var/lib/kernelgate-runner    # default: ~/.cache/kernelgate/runner

features: [lab_a]                       # added to every device

opencl:
  enabled: true                         # false: offer only the declared devices below
  icds: [/opt/intel/oneapi/lib/libintelocl.so]    # drivers besides the installed ones
  devices:                              # by the id that `kernelgate devices` shows
    nvidia-0:
      features: [a100]
      reset: sudo -n nvidia-smi --gpu-reset -i 0
      hardware: gpu0                    # the same card as cuda-0, so the two take turns

devices:                                # devices that OpenCL does not show
  cuda-0:
    name: NVIDIA A100
    driver: cuda                        # a feature too, and the `cuda` of until="cuda >= 570"
    features: [gpu, nvidia, a100, fp64, fp16]
    env: {CUDA_VISIBLE_DEVICES: "0"}    # makes a program use this device and no other
    version: nvidia-smi -i 0 --query-gpu=driver_version --format=csv,noheader
    health: /opt/checks/vectorAdd       # exits 0 when the device works; runs in the sandbox
    paths: [/opt/checks]                # shown in the sandbox, read-only
    reset: sudo -n nvidia-smi --gpu-reset -i 0    # runs outside the sandbox
    hardware: gpu0

sandbox:
  enabled: true                         # false: only trusted authors' jobs are taken
  network: false                        # true gives every job this machine's network
  paths: [/opt/toolchain]               # more that jobs may read
  pass_env: [CMAKE_PREFIX_PATH]         # more variables that jobs inherit
  processes: 4096                       # processes and threads of one program, at once
  output_mib: 1024                      # output of one program
  job_minutes: 360
