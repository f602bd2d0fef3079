# LLVM 22 and LLD, linked statically: loading libLLVM.so alone takes longer than most compiles. docs/targets.md says how
# they are kept out of the program's start-up.

find_program(LLVM_CONFIG NAMES llvm-config-22 REQUIRED)
function(llvm_config variable)
  execute_process(COMMAND ${LLVM_CONFIG} --link-static ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(output UNIX_COMMAND "${output}")
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

llvm_config(llvm_includes --includedir)
llvm_config(llvm_folder --libdir)
llvm_config(llvm_programs --bindir)
llvm_config(llvm_targets --targets-built)
llvm_config(llvm_libraries --libfiles amdgpucodegen amdgpuasmparser riscvcodegen riscvasmparser native passes lto dtlto option)
list(FILTER llvm_libraries EXCLUDE REGEX Polly)
# The first copy of a template is the one kept, so this puts those that start-up runs beside LLVM's lowest libraries.
list(REVERSE llvm_libraries)
find_library(LLD_ELF liblldELF.a HINTS ${llvm_folder} REQUIRED)
find_library(LLD_COMMON liblldCommon.a HINTS ${llvm_folder} REQUIRED)
find_library(ZLIB NAMES libz.a z REQUIRED)
find_library(ZSTD NAMES libzstd.a zstd REQUIRED)

# LLD can compile bitcode for every target, with Polly. Skerry gives it only objects, so those stay out.
set(omissions "_Z18getPollyPluginInfov = skerryOmitted;\n")
foreach(target IN LISTS llvm_targets)
  if(NOT llvm_libraries MATCHES "LLVM${target}CodeGen")
    foreach(part Target TargetInfo TargetMC AsmPrinter AsmParser)
      string(APPEND omissions "LLVMInitialize${target}${part} = skerryOmitted;\n")
    endforeach()
  endif()
endforeach()
set(early_libraries Support Core AsmParser BitReader Remarks TargetParser)
list(TRANSFORM early_libraries REPLACE ".+" "*/libLLVM\\0.a:*")
list(JOIN early_libraries " " early_libraries)
set(llvm_script ${PROJECT_BINARY_DIR}/llvm.ld)
configure_file(cmake/llvm.ld.in ${llvm_script} @ONLY)

add_library(skerry_llvm INTERFACE)
target_include_directories(skerry_llvm SYSTEM INTERFACE ${llvm_includes})
target_link_libraries(skerry_llvm INTERFACE ${llvm_libraries} ${LLD_ELF} ${LLD_COMMON} ${ZLIB} ${ZSTD})
# mold does not read such scripts.
target_link_options(skerry_llvm INTERFACE -fuse-ld=lld -B${llvm_programs} LINKER:-T,${llvm_script}
                    LINKER:--thinlto-cache-dir=${PROJECT_BINARY_DIR}/lto-cache)
set_property(TARGET skerry_llvm PROPERTY INTERFACE_LINK_DEPENDS ${llvm_script})
