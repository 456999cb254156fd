"""`kernelgate demo`: the real bot and a real runner on the local GitHub."""
