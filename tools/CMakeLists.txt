file(GLOB command_sources CONFIGURE_DEPENDS skerry/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/(main|huge_image|library_entry).cpp$")
add_library(skerry_commands STATIC ${command_sources})
target_link_libraries(skerry_commands PUBLIC skerry_core)
target_compile_definitions(skerry_commands PUBLIC SKERRY_VERSION="${PROJECT_VERSION}")
if(SKBUILD)
  return() # A wheel's command calls the shared library.
endif()

add_executable(skerry skerry/main.cpp skerry/huge_image.cpp)
target_link_libraries(skerry PRIVATE skerry_commands)
# Start-up is most of a small compile: nothing to relocate, and no shared library to load but C's, which dlopen needs.
target_link_options(skerry PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:-z,norelro)
# Page faults are much of the rest, so the functions that a job runs lie together. bench/train.py lists them.
set(order ${PROJECT_SOURCE_DIR}/cmake/function-order.txt)
target_link_options(skerry PRIVATE LINKER:--symbol-ordering-file=${order},--no-warn-symbol-ordering)
set_property(TARGET skerry APPEND PROPERTY LINK_DEPENDS ${order})
# With this alignment the program can be mapped in huge pages, once it is cached in them. It is when it has been written
# through a mapping, or read as skerry/huge_image.cpp asks.
target_link_options(skerry PRIVATE LINKER:-z,max-page-size=0x200000,-z,separate-code,--mmap-output-file)
install(TARGETS skerry)

foreach(command opt translate)
  add_custom_command(TARGET skerry POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink skerry ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command})
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command} TYPE BIN)
endforeach()
