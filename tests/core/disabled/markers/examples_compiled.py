"""Invented C++ and CMake files, with every form of marker."""

from tests.core.disabled.markers.examples import Example

EXAMPLES = {
    "C++, wrapped skips and comments outside functions": Example(
        "unit/a.cc",
        """
        void ACME_SKIP_TEST(const char *why);
        namespace acme {
        // Call it so
        //   EXPECT_OK(tracker.Wait());
        class Tracker;
        }
        TEST_CASE("copy") {
          SKIP_IF_NO_IMAGES(device);<-
          if (amd) {
            Acme::ACME_SKIP_TEST("ACME-58");<-
            return;
          }
          copy();
        }
        // Crashes, #4
        // INSTANTIATE_TEST_SUITE_P(Big, Fft, Values("a"));<-
        """,
        [
            "guard copy [SKIP_IF_NO_IMAGES(device)]",
            "disabled copy [amd] ACME-58",
            "disabled Big/Fft [] acme/gpu#4",
        ],
    ),
    "C++, skips that open a test, tags and shown tests": Example(
        "test/a.cpp",
        """
        // Run it with the harness
        //   TEST(Quick, Shown) {
        //   }

        // Off until #3 is fixed
        TEST(Fft, Big) {
          GTEST_SKIP() << "Not supported yet";<-
          run();
        }
        TEST(Fft, Odd) {
          if (n % 2 ||  // odd sizes
              n < 2) GTEST_SKIP();<-
          // TODO(#4): should be an alias
          // EXPECT_TRUE(alias);<-
        }
        TEST_CASE("sort [.]", "[sort][!mayfail]") {}<-
        TEST_CASE("huge", "[.slow]") {}<-
        // Hangs, #5
        TEST_CASE("scan", "[scan][.]") {}<-
        TEST_CASE("print [.2f]") {}
        """,
        [
            "disabled Fft.Big [] acme/gpu#3",
            "guard Fft.Odd [n % 2 || n < 2]",
            "disabled Fft.Odd [] acme/gpu#4",
            "disabled sort [.] []",
            "guard huge []",
            "disabled scan [] acme/gpu#5",
        ],
    ),
    "CMake, source files and documented wrappers": Example(
        "tests/CMakeLists.txt",
        """
        # acme_test(NAME name)
        # USE_ADD_TARGET_IN_TEST_NAME (Default ON)
        function(acme_test)
        endfunction()
        acme_test(NAME ops SRCS
          abs.mlir
          # "fft.mlir"  # TODO(#1)<-
          # pow.mlir<-
        )
        # acme_test(NAME scan)<-
        add_library(core
          # old.cpp
        )
        if(ACME_GPU)
          list(REMOVE_ITEM SOURCES ${dir}/TestSort.cpp)<-
          list(REMOVE_ITEM SOURCES main.cpp)
        endif()
        """,
        [
            "disabled fft.mlir [] acme/gpu#1",
            "disabled pow.mlir []",
            "disabled scan []",
            "disabled ${dir}/TestSort.cpp [ACME_GPU]",
        ],
    ),
    "GoogleTest": Example(
        "test/a.cpp",
        """
        #define ACME_KNOWN_FAILURE_ON(x) \\
          GTEST_SKIP()
        struct Fill : testing::Test {
          void SetUp() override {
            ACME_KNOWN_FAILURE_ON(acme::Cpu{});<-
            // URL/1
            ACME_KNOWN_FAILURE_ON(acme::Gpu{"X"});<-
            start();
          }
        };
        TEST(Fft, DISABLED_Big) {<-
          run(); // URL/2
        }
        // The cache is disabled here. Regression test for URL/90
        TEST_F(Fill, Bytes) {
          if (!has_usm) {
            GTEST_SKIP() << "USM is not supported";<-
          }
          /* Segfaults,
             #3 */
          if (is_acme())
            GTEST_SKIP();<-
          ACME_BROKEN_ON(amd);<-
          GTEST_SKIP(); // Skipped in CI<-
                        // URL/4
          // GTEST_SKIP();
          log("GTEST_SKIP();", HALF_DISABLED);
          // EXPECT_EQ(sum(),<-
          //           3);
        }
        // Hangs, #5
        // TEST(Fft, Huge) {<-
        //   EXPECT_TRUE(run());
        // }
        int sizes[][2] = {
          // {rows, columns},
          {1, 2},
          // {64, 3},<-
        };
        """,
        [
            "disabled Fill [acme::Cpu{}]",
            'disabled Fill [acme::Gpu{"X"}] acme/gpu#1',
            "disabled Fft.Big [] acme/gpu#2",
            "guard Fill.Bytes [!has_usm]",
            "disabled Fill.Bytes [is_acme()] acme/gpu#3",
            "disabled Fill.Bytes [amd]",
            "disabled Fill.Bytes [] acme/gpu#4",
            "disabled Fill.Bytes []",
            "disabled Fft.Huge [] acme/gpu#5",
            "disabled test/a.cpp []",
        ],
    ),
    "Catch2 and plain C++": Example(
        "test/b.cpp",
        """
        // FIXME: re-enable when #1 is fixed
        DISABLED_FOR_TEST_CASE(AcmeCC)<-
        ("half " "floats", "[half]")({
          if (!has_half) SKIP("no half");<-
          CHECK(run());
        });
        int main() {
          if (acme) {
            std::cout << "Skipping: wrong results, #2\\n";<-
            return 0;
          }
        #if !WORKAROUND_ISSUE_3<-
          assert(run());
        #endif
        #if WORKAROUND_ISSUE_90
          tolerance *= 2;
        #endif
        #if 0<-
          verify(run());
        #endif
        #if 0
          std::cout << error;
        #endif
          // URL/4
        #if 0<-
          monitor->ErrorSeen();
        #endif
          // Regression test for #13
        #if 0
          dump();
        #endif
          // Approach #2
        #if 0
          other_way();
        #endif
          // URL/5
        #if 0
          int unused;
        #endif
        }
        """,
        [
            "disabled half floats [AcmeCC] acme/gpu#1",
            "guard half floats [!has_half]",
            "disabled test/b.cpp [acme] acme/gpu#2",
            "disabled test/b.cpp [!WORKAROUND_ISSUE_3] acme/gpu#3",
            "disabled test/b.cpp []",
            "disabled test/b.cpp [] acme/gpu#4",
        ],
    ),
    "CMake": Example(
        "test/CMakeLists.txt",
        """
        # Crashes, #1
        if(RISCV)
          set_tests_properties(fft<-
            PROPERTIES DISABLED 1)
        endif()
        if(NOT HAVE_FP16)
          set_property(TEST half PROPERTY DISABLED ON)<-
        endif()
        if(WORKAROUND_ISSUE_90)
          set_tests_properties(fft PROPERTIES RUN_SERIAL On)
        endif()
        set_tests_properties(scan PROPERTIES TIMEOUT 9 WILL_FAIL 1)<-
        set_tests_properties(bad_input PROPERTIES WILL_FAIL 1)<-
        set_property(TEST sort APPEND PROPERTY LABELS "cpu_fail")<-
        if(WORKAROUND_ISSUE_2)
          list(APPEND SKIP_TESTS conv)<-
        endif()
        list(REMOVE_ITEM ALL_TESTS pool)<-
        add_custom_test(gemm HALF_DISABLED)

        # Too slow until URL/3
        # add_test(NAME big<-
        #          COMMAND big)
        # add_test(NAME huge COMMAND huge)<-
        """,
        [
            "disabled fft [RISCV] acme/gpu#1",
            "guard half [NOT HAVE_FP16]",
            "disabled scan []",
            "intended bad_input []",
            "disabled sort []",
            "disabled conv [WORKAROUND_ISSUE_2] acme/gpu#2",
            "disabled pool []",
            "disabled big [] acme/gpu#3",
            "disabled huge [] acme/gpu#3",
        ],
    ),
    "usage": Example("test/a.h", "// For example:\n// TEST(A, B) {}\n", []),
    "not a test": Example("src/a.cpp", "void f() {\n  // assert(x);\n#if 0\n  check(x);\n#endif\n}\n", []),
}
