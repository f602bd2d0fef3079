# The shared library, which exports the C interface and nothing else, and what finds it once it is installed.

add_library(skerry_library SHARED ${api_sources} tools/skerry/library_entry.cpp)
set_target_properties(skerry_library PROPERTIES OUTPUT_NAME skerry EXPORT_NAME Skerry)
target_include_directories(skerry_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(skerry_library PRIVATE skerry_commands)
# With the C++ runtime inside, it shares no symbol with its host, which may hold another LLVM.
target_link_options(skerry_library PRIVATE -static-libstdc++ -static-libgcc
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-z,pack-relative-relocs)

if(SKBUILD)
  install(TARGETS skerry_library LIBRARY DESTINATION skerry)
  return()
endif()

include(CMakePackageConfigHelpers)
set_target_properties(skerry_library PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
install(TARGETS skerry_library EXPORT Skerry LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
install(EXPORT Skerry FILE SkerryConfig.cmake NAMESPACE Skerry:: DESTINATION lib/cmake/Skerry)
write_basic_package_version_file(SkerryConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/SkerryConfigVersion.cmake DESTINATION lib/cmake/Skerry)
configure_file(cmake/skerry.pc.in skerry.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/skerry.pc DESTINATION lib/pkgconfig)
