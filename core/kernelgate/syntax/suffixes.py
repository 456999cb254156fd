"""File name endings of C, C++ and the kernel languages, as tuples for `str.endswith`."""

CPP_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".cu", ".hip")
"""Translation units in C, C++ or a dialect of them, which a build compiles into a program."""
HEADERS = (
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".clh", ".inc", ".inl", ".ipp", ".tpp", ".tcc"),
    *(".def", ".h.in", ".hpp.in"),
)
KERNELS = (".cl", ".ocl", ".clcpp", ".cu", ".hip", ".sycl", ".metal", ".comp", ".glsl", ".hlsl")

CPP = CPP_SOURCES + HEADERS
"""The files that `syntax.cpp` reads, and so may define tests."""
COMPILED = (*CPP_SOURCES, ".s", ".S", ".f90", ".F90", ".pyx")
"""The sources that a build compiles, in any language."""
SOURCES = COMPILED + KERNELS
C_FAMILY = SOURCES + HEADERS
"""Every file that may hold an `#include`."""
