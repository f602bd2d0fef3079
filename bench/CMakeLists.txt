add_executable(skerry-compile-loop EXCLUDE_FROM_ALL compile_loop.cpp)
target_link_libraries(skerry-compile-loop PRIVATE skerry_core skerry_library)
