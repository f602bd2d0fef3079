# Runs tools/tablegen on the .ops files.

find_program(PYTHON3 python3 REQUIRED HINTS /usr/bin)
set(generated_folder ${PROJECT_BINARY_DIR}/generated)
file(GLOB tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/dialects/*/*.ops)
file(GLOB generator CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/tablegen/*.py)

set(generated dialects/nvvm/form_tables.cpp llvm_bridge/export.hooks.h llvm_bridge/intrinsic_tables.cpp dialects/registry.cpp
              dialects/rocdl/chip_tables.cpp dialects/spirv/encoding_tables.cpp dialects/spirv/grammar.h
              text/syntax_tables.cpp)
foreach(table IN LISTS tables)
  cmake_path(GET table PARENT_PATH dialect)
  cmake_path(REMOVE_EXTENSION table OUTPUT_VARIABLE stem)
  list(APPEND generated ${stem}.ops.h ${stem}.hooks.h ${dialect}/tables.cpp text/${dialect}.hooks.h)
endforeach()
list(REMOVE_DUPLICATES generated)
list(TRANSFORM generated PREPEND ${generated_folder}/)
list(TRANSFORM tables PREPEND ${PROJECT_SOURCE_DIR}/src/)

add_custom_command(
  OUTPUT ${generated_folder}/stamp
  BYPRODUCTS ${generated}
  COMMAND ${PYTHON3} -B -m tablegen ${PROJECT_SOURCE_DIR}/src/dialects ${generated_folder}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated_folder}/stamp
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tools
  DEPENDS ${tables} ${generator}
  COMMENT "Compiling the op tables")
add_custom_target(skerry_tables DEPENDS ${generated_folder}/stamp)

set(generated_sources ${generated})
list(FILTER generated_sources INCLUDE REGEX "\\.cpp$")
set_source_files_properties(${generated_sources} PROPERTIES COMPILE_OPTIONS -Wno-unused-parameter)
