"""Finding NVIDIA, AMD and Intel GPUs, whichever APIs show them."""
