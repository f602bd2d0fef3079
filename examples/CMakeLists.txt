# Against an installed Skerry: cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out
cmake_minimum_required(VERSION 3.16)
project(SkerryExamples LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Skerry 0.2 REQUIRED)
add_executable(jit jit.c)
add_executable(saxpy saxpy.cpp)
target_link_libraries(jit PRIVATE Skerry::Skerry)
target_link_libraries(saxpy PRIVATE Skerry::Skerry)
