# CMake reads this after each project() call, as CMAKE_PROJECT_INCLUDE. It lies beside the checkout's copy.
# The options follow the project's flags, but not its add_compile_options, which may bring back -O2. An inlined
# function's hook would then be placed in its caller. With DWARF 5, the addr2line of binutils 2.40 places a
# header's functions in the file that includes it.
include_guard(GLOBAL)
add_compile_options(
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>>:-O0;-fno-inline;-gdwarf-4;-g1;-w;-fno-lto;-finstrument-functions;-fdebug-prefix-map=${CMAKE_CURRENT_LIST_DIR}/source=@PREFIX@>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-finstrument-functions-exclude-file-list=/include/c++/>"
)
