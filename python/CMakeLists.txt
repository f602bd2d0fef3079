# The extension module. Outside a wheel, the whole package is laid out in build/python, for the tests.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS core.cpp ir.cpp sources.cpp)
target_link_libraries(_core PRIVATE skerry_library)
target_link_options(_core PRIVATE -fuse-ld=lld -B${llvm_programs})
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/skerry)

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION skerry)
else()
  file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} skerry/*)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/skerry)
  foreach(file IN LISTS package_files)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${CMAKE_CURRENT_BINARY_DIR}/${file} SYMBOLIC)
  endforeach()
endif()
