file(GLOB tool_sources CONFIGURE_DEPENDS skerry/*.cpp)
add_executable(skerry ${tool_sources})
target_link_libraries(skerry PRIVATE skerry_core)
