find_package(GTest REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE setsuna::config GTest::gmock GTest::gtest_main)
# Optimising the tests themselves would only slow the build.
target_compile_options(unit_tests PRIVATE -O0)
add_test(NAME unit_tests COMMAND unit_tests)
