"""`kernelgate test`: plan, run and judge on this machine."""
