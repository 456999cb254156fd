"""OpenCL devices: finding them, checking their health and reading the simulator."""
