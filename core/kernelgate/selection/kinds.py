"""What a file's name says about it."""

HOST_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm", ".s", ".S", ".f90", ".F90", ".pyx")
KERNELS = (".cl", ".ocl", ".clcpp", ".cu", ".hip", ".sycl", ".metal", ".comp", ".glsl", ".hlsl")
SOURCES = HOST_SOURCES + KERNELS
COMPILED = (*HOST_SOURCES, ".cu", ".hip")
HEADERS = (
    *(".h", ".hh", ".hpp", ".hxx", ".h++", ".H", ".cuh", ".clh", ".inc", ".inl", ".ipp", ".tpp", ".tcc"),
    *(".def", ".h.in", ".hpp.in"),
)
C_FAMILY = SOURCES + HEADERS
CODE = (*C_FAMILY, ".py")
BUILD_FILES = ("Makefile", "makefile", "GNUmakefile", "meson.build", "setup.py")
SCRIPTS = (".sh", ".bash", ".mk", "Makefile", "makefile")
MANIFESTS = (".json", ".yml", ".yaml", ".toml", ".ini", ".cfg", ".xml", ".txt", ".csv", ".list", ".rsp")
TEMPLATES = (".in", ".j2", ".jinja", ".jinja2", ".mako", ".tmpl", ".tpl", ".template")
PROSE = (".md", ".rst", ".clang-format", ".clang-tidy", ".editorconfig", ".gitignore", "CODEOWNERS")
"""For people and editors."""
