# LLVM 22, linked statically: loading libLLVM.so alone takes longer than most compiles.

find_program(LLVM_CONFIG NAMES llvm-config-22 REQUIRED)
function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(llvm_includes --includedir)
llvm_config(llvm_libraries --libfiles core analysis asmparser bitreader bitwriter)

add_library(skerry_llvm INTERFACE)
target_include_directories(skerry_llvm SYSTEM INTERFACE ${llvm_includes})
target_link_libraries(skerry_llvm INTERFACE ${llvm_libraries} z zstd)
