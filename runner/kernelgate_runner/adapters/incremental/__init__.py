"""Starting a CMake build from an earlier one, with only what a clean build would make alike."""
