web: kernelgate serve
