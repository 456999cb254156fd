"""The OpenCL back end."""
