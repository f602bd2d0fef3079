# Profile-guided optimisation, with the counts that bench/train.py took. A function that has changed since then is
# compiled as if it had none, so old counts cost some speed and nothing else.

set(SKERRY_PROFILE use CACHE STRING "With Clang 22, `use` cmake/profile.txt or `record` a new one; or else `none`")
if(SKERRY_PROFILE STREQUAL none OR NOT CMAKE_BUILD_TYPE STREQUAL Release
   OR NOT "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}" MATCHES "^Clang 22")
  return()
endif()

# A static function is named by its file alone, so that the counts hold wherever the sources lie.
add_compile_options("SHELL:-mllvm -static-func-full-module-prefix=false")
if(SKERRY_PROFILE STREQUAL record)
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
  return()
endif()

set(counts ${PROJECT_SOURCE_DIR}/cmake/profile.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${counts})
# New counts give a new name, and so a new command for every object.
file(MD5 ${counts} digest)
set(indexed ${PROJECT_BINARY_DIR}/profile-${digest}.data)
if(NOT EXISTS ${indexed})
  execute_process(COMMAND ${llvm_programs}/llvm-profdata merge ${counts} -o ${indexed} COMMAND_ERROR_IS_FATAL ANY)
endif()
add_compile_options(-fprofile-use=${indexed} "SHELL:-mllvm -no-pgo-warn-mismatch")
# The executor shares its arithmetic with the folder, whose counts would keep its loops from being vectorised.
file(GLOB executor_sources CONFIGURE_DEPENDS src/run/cpu/*.cpp)
set_source_files_properties(${executor_sources} PROPERTIES COMPILE_OPTIONS -fno-profile-use)

# A small job runs most of its code once, so fetching it costs more than calls do. Hot calls are therefore inlined little
# more than others. And only what is known to be cold is compiled for size: by default, all that has no counts is too.
set(tuning -hot-callsite-threshold=250 -pgso-cold-code-only)
foreach(option IN LISTS tuning)
  add_compile_options("SHELL:-mllvm ${option}")
endforeach()
# With ThinLTO the linker generates the code. It must not split functions (-fsplit-machine-functions): LLVM 22 gives an
# empty cold part unwind information that hides the next function's, and an exception from that one ends the process.
foreach(option IN LISTS tuning ITEMS -import-hot-multiplier=1)
  add_link_options(LINKER:-mllvm,${option})
endforeach()
