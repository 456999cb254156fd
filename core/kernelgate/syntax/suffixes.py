"""File name endings of C, C++ and the kernel languages, as tuples for `str.endswith`."""

CPP_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".cu", ".hip")
"""Translation units in C, C++ or a dialect of them, which a build compiles into a program."""
_CPP_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".H", ".cuh", ".inc", ".inl", ".ipp")
HEADERS = (*_CPP_HEADERS, ".h++", ".clh", ".tpp", ".tcc", ".def", ".h.in", ".hpp.in")
KERNELS = (".cl", ".ocl", ".clcpp", ".cu", ".hip", ".sycl", ".metal", ".comp", ".glsl", ".hlsl")
OPENCL = (".cl", ".ocl", ".clcpp", ".clh", ".opencl")
"""OpenCL text, which a test may read or C++ may include as a string."""

CPP = CPP_SOURCES + _CPP_HEADERS
"""The files in which tests and markers are looked for."""
COMPILED = (*CPP_SOURCES, ".s", ".S", ".f90", ".F90", ".pyx")
"""The sources that a build compiles, in any language."""
SOURCES = COMPILED + KERNELS
C_FAMILY = SOURCES + HEADERS
"""Every file that may hold an `#include`."""
