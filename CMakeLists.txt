cmake_minimum_required(VERSION 3.25)
project(Skerry VERSION 0.1.0 LANGUAGES C CXX)

option(SKERRY_TESTS "Build the unit tests" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Toolchain.cmake)
include(cmake/Llvm.cmake)
include(cmake/OpTables.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(skerry_core STATIC ${sources} ${generated_sources})
add_dependencies(skerry_core skerry_tables)
target_include_directories(skerry_core PUBLIC src ${generated_folder})
target_link_libraries(skerry_core PUBLIC skerry_llvm)
target_precompile_headers(skerry_core PRIVATE src/support/adt.h src/support/format.h)
set_source_files_properties(src/support/format.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

add_subdirectory(tools)
if(SKERRY_TESTS)
  add_subdirectory(tests)
endif()
