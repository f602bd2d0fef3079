file(GLOB command_sources CONFIGURE_DEPENDS skerry/*.cpp)
list(FILTER command_sources EXCLUDE REGEX "/(main|library_entry).cpp$")
add_library(skerry_commands STATIC ${command_sources})
target_link_libraries(skerry_commands PUBLIC skerry_core)
target_compile_definitions(skerry_commands PUBLIC SKERRY_VERSION="${PROJECT_VERSION}")
if(SKBUILD)
  return() # A wheel's command calls the shared library.
endif()

add_executable(skerry skerry/main.cpp)
target_link_libraries(skerry PRIVATE skerry_commands)
# Start-up is most of a small compile: nothing to relocate, and no shared library to load but C's, which dlopen needs.
target_link_options(skerry PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:-z,norelro)
# Page faults are much of the rest, so the functions that a job runs lie together. bench/order_functions.py lists them.
set(order ${PROJECT_SOURCE_DIR}/cmake/function-order.txt)
target_link_options(skerry PRIVATE LINKER:--symbol-ordering-file=${order},--no-warn-symbol-ordering)
set_property(TARGET skerry APPEND PROPERTY LINK_DEPENDS ${order})
# Written through a mapping, the file is cached in large pieces, and a small job takes a sixth fewer faults.
target_link_options(skerry PRIVATE LINKER:--mmap-output-file)
install(TARGETS skerry)

foreach(command opt translate)
  add_custom_command(TARGET skerry POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E create_symlink skerry ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command})
  install(FILES ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/skerry-${command} TYPE BIN)
endforeach()
