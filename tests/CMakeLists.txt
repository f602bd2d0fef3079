# The unit tests, which only ./check builds. lit runs the rest: see lit.cfg.py.
find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(skerry-unit-tests EXCLUDE_FROM_ALL ${unit_sources})
target_link_libraries(skerry-unit-tests PRIVATE skerry_core GTest::gtest_main ${RAPIDCHECK})

# Only the `sanitizers` preset instruments the code for this.
add_executable(skerry-fuzz EXCLUDE_FROM_ALL fuzz/subjects.cpp fuzz/mutate.cpp)
target_link_libraries(skerry-fuzz PRIVATE skerry_core -fsanitize=fuzzer)
