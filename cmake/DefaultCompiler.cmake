# Clang 22 comes with the LLVM that the build needs, and makes the faster program. It is used unless another is named.

find_program(SKERRY_CLANG clang++-22)
if(SKERRY_CLANG AND NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER ${SKERRY_CLANG})
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -flto=thin -DNDEBUG" CACHE STRING "")
endif()
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
