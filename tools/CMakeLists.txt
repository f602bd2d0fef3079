file(GLOB tool_sources CONFIGURE_DEPENDS skerry/*.cpp)
add_executable(skerry ${tool_sources})
target_link_libraries(skerry PRIVATE skerry_core)
# Start-up is most of a small compile: nothing to relocate, and no shared library to load but C's, which dlopen needs.
target_link_options(skerry PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:-z,norelro)
target_compile_definitions(skerry PRIVATE SKERRY_VERSION="${PROJECT_VERSION}")
install(TARGETS skerry)

foreach(command opt translate)
  add_custom_command(TARGET skerry POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink skerry ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command})
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command} TYPE BIN)
endforeach()
