# CMake reads this after each project() call, as CMAKE_PROJECT_INCLUDE. It lies beside the checkout's copy.
# The options follow the project's own flags, so that they win.
include_guard(GLOBAL)
add_compile_options(
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>>:-O0;-g1;-w;-fno-lto;-finstrument-functions;-fdebug-prefix-map=${CMAKE_CURRENT_LIST_DIR}/source=@PREFIX@>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-finstrument-functions-exclude-file-list=/include/c++/>"
)
