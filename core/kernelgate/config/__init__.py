"""The repository config, `.github/kernelgate.yml`."""

CONFIG_PATH = ".github/kernelgate.yml"
