web: PYTHONPATH=core:bot:runner:cli python -m kernelgate_cli serve
