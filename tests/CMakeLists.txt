# The unit tests, which only ./check builds. lit runs the rest: see lit.cfg.py.
find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(skerry-unit-tests EXCLUDE_FROM_ALL ${unit_sources})
target_link_libraries(skerry-unit-tests PRIVATE skerry_core GTest::gtest_main ${RAPIDCHECK})
