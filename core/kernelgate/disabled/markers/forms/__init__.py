"""The ways to write a marker, one module each."""

from kernelgate.disabled.markers.forms import (
    catch2_tags,
    catch2_wrapper,
    cmake_commented,
    cmake_properties,
    cmake_skip_list,
    cpp_commented,
    cpp_dead_block,
    cpp_early_return,
    cpp_skip,
    gtest_disabled,
    lit,
    lit_folder,
    python,
    python_commented,
    skip_list,
)

FORMS = (
    lit.FORM,
    lit_folder.FORM,
    python.FORM,
    python_commented.FORM,
    gtest_disabled.FORM,
    cpp_skip.FORM,
    catch2_tags.FORM,
    catch2_wrapper.FORM,
    cpp_dead_block.FORM,
    cpp_early_return.FORM,
    cpp_commented.FORM,
    cmake_properties.FORM,
    cmake_skip_list.FORM,
    cmake_commented.FORM,
    skip_list.FORM,
)
