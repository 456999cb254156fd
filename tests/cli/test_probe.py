import shutil
import subprocess

from tests.support.needs import need_program
from tests.support.opencl import DEBIAN, WHEEL, need_device
from tests.support.repos import ROOT, kernelgate, kernelgate_json

RUNNER = """
opencl: {enabled: false}
devices:
  first: {driver: acme, features: [cpu], health: "true", version: echo 1}
  second: {driver: zenith, features: [cpu], health: "true", version: echo 1}
"""
LIT_CONFIG = """
import lit.formats
config.name = "sample"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest()
"""


def declared_devices(tmp_path):
    (tmp_path / "runner.yml").write_text(RUNNER)
    return "--runner-config", tmp_path / "runner.yml"


def outcomes(found, key="path"):
    return {(probe[key], probe["device"]): probe["outcome"] for probe in found["probes"]}


def apply(repo, patch):
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=repo.path, check=True)


def test_the_nan_test_fails_on_pocl_3_0_and_passes_on_pocl_3_1(repo):
    need_device(WHEEL)
    need_device(DEBIAN)
    others = shutil.ignore_patterns("__pycache__", "test_[!s]*.py")
    shutil.copytree(ROOT / "kernels", repo.path / "kernels", ignore=others)
    repo.commit({".github/kernelgate.yml": "suites: {kernels: {type: pytest, root: kernels}}"})

    found = kernelgate_json("probe", "--runs", 2, "--device", "pocl", cwd=repo.path)

    seen = outcomes(found, "test")
    assert seen["test_nan_saturates", WHEEL] == "fails"
    assert seen["test_nan_saturates", DEBIAN] == "passes"
    assert found["patch"] == "", "no feature tells the two versions apart"
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_lit_markers_are_removed_or_narrowed_in_a_patch_that_git_applies(repo, tmp_path):
    only_on_acme = "// RUN: sh -c 'echo \"$KERNELGATE_FEATURES\" | grep acme'\n"
    files = {
        ".github/kernelgate.yml": "suites: {lit: {type: lit, root: t}}",
        ".gitattributes": "crlf.test eol=crlf\n",
        "t/lit.cfg.py": LIT_CONFIG,
        "t/crlf.test": "// RUN: true\n\n\n\n// XFAIL: *\n// XFAIL-TRACKER: ACME-1\n// RUN: true\n",
        "t/half.test": f"// UNSUPPORTED: true\n{only_on_acme}",
        "t/broken.test": "// XFAIL: acme\n// RUN: false\n",
        "t/elsewhere.test": "// XFAIL: gpu\n// RUN: true\n",
    }
    repo.write(files)

    found = kernelgate_json("probe", "--runs", 2, *declared_devices(tmp_path), cwd=repo.path)

    assert outcomes(found) == {
        ("t/crlf.test", "first"): "passes",
        ("t/crlf.test", "second"): "passes",
        ("t/half.test", "first"): "passes",
        ("t/half.test", "second"): "fails",
        ("t/broken.test", "first"): "fails",
        ("t/elsewhere.test", None): "not_probed",
    }
    assert (repo.path / "t/half.test").read_text() == files["t/half.test"]
    apply(repo, found["patch"])
    assert (repo.path / "t/crlf.test").read_text() == "// RUN: true\n\n\n\n// RUN: true\n"
    narrowed = "// Disabled where it still fails.\n// UNSUPPORTED: zenith\n"
    assert (repo.path / "t/half.test").read_text() == narrowed + only_on_acme
    assert "broken" not in found["patch"]


def test_a_device_that_was_not_probed_keeps_the_markers_that_apply_to_it(repo, tmp_path):
    repo.commit(
        {
            ".github/kernelgate.yml": "suites: {lit: {type: lit, root: t, devices: [cpu, gpu]}}",
            "t/lit.cfg.py": LIT_CONFIG,
            "t/all.test": "// XFAIL: *\n// RUN: true\n",
            "t/acme.test": "// XFAIL: acme\n// RUN: true\n",
        }
    )
    done = kernelgate("probe", "--runs", 1, "--device", "first", *declared_devices(tmp_path), cwd=repo.path)
    assert done.returncode == 0, done.stderr
    assert "keep: not probed on second, gpu" in done.stdout
    apply(repo, done.stdout)
    assert repo.git("diff", "--name-only") == "t/acme.test"


def test_googletest_and_cmake_disables_are_rebuilt_and_run(repo, tmp_path):
    need_program("cmake")
    repo.commit(
        {
            ".github/kernelgate.yml": """
                suites:
                  native:
                    type: ctest
                    root: .
                    configure: cmake -S . -B build
                    build: cmake --build build
                    build_dir: build
                """,
            "CMakeLists.txt": """
                cmake_minimum_required(VERSION 3.20)
                project(sample CXX)
                enable_testing()
                include(GoogleTest)
                add_executable(fft fft_test.cpp)
                target_link_libraries(fft gtest gtest_main pthread)
                gtest_discover_tests(fft)
                add_test(NAME broken COMMAND false)
                set_tests_properties(broken PROPERTIES DISABLED TRUE)
                # add_test(NAME forgotten COMMAND true)
                """,
            "fft_test.cpp": "#include <gtest/gtest.h>\nTEST(Fft, DISABLED_Big) { EXPECT_EQ(1, 1); }\n",
        }
    )
    found = kernelgate_json(
        "probe", "--runs", 2, "--device", "first", *declared_devices(tmp_path), cwd=repo.path
    )
    assert outcomes(found, "test") == {
        ("broken", "first"): "fails",
        ("forgotten", "first"): "passes",
        ("Fft.Big", "first"): "passes",
    }
    assert not (repo.path / "build").exists()


def test_a_suite_that_cannot_run_or_an_unknown_device_is_an_error(repo, tmp_path):
    config = "suites: {a: {type: lit, root: a, devices: [gpu]}, b: {type: lit, root: b, build: exit 3}}"
    repo.commit(
        {".github/kernelgate.yml": config, **{f"{s}/x.test": "// XFAIL: *\n// RUN: true\n" for s in "ab"}}
    )
    devices = declared_devices(tmp_path)

    found = kernelgate_json("probe", *devices, cwd=repo.path, exit_code=1)

    assert {probe["outcome"] for probe in found["probes"]} == {"not_probed"}
    assert "none of its devices (gpu)" in found["problems"][0]
    assert "build step failed" in found["problems"][1]
    done = kernelgate("probe", "--device", "a100", *devices, cwd=repo.path)
    assert done.returncode == 2
    assert "this machine has first, second" in done.stderr


def test_test_and_suite_choose_markers_and_tests_that_are_off_with_none(repo, tmp_path):
    suites = "{a: {type: lit, root: a}, b: {type: lit, root: b, build: exit 3}}"
    repo.commit(
        {
            ".github/kernelgate.yml": f"suites: {suites}",
            "a/lit.cfg.py": LIT_CONFIG,
            "a/fft/lit.local.cfg": "setattr(config, 'un' + 'supported', True)",
            "a/fft/hidden.test": "// RUN: true\n",
            **dict.fromkeys(("a/fft.test", "a/sum.test", "b/fft.test"), "// XFAIL: *\n// RUN: true\n"),
        }
    )
    options = "probe", "--runs", 1, "--device", "first", *declared_devices(tmp_path)

    found = kernelgate_json(*options, "--suite", "a", "--test", "*fft*", cwd=repo.path)

    assert outcomes(found, "test") == {
        ("a/fft.test", "first"): "passes",
        ("a/fft/hidden.test", "first"): "passes",
    }
    assert found["problems"] == []
    done = kernelgate(*options, "--suite", "c", cwd=repo.path)
    assert (done.returncode, "use one of a, b" in done.stderr) == (2, True)
    done = kernelgate(*options, "--suite", "a", "--test", "absent", cwd=repo.path)
    assert (done.returncode, "no test that is off here matches 'absent'" in done.stderr) == (2, True)
