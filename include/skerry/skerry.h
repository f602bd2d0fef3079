/* Skerry's C interface: compile and run kernels, and read, walk and build their IR. docs/c-api.md is its manual.

   Ownership. The caller frees each skerry_result and skerry_module that a function returns. A result owns the texts
   that it gives. No argument is kept after a call returns. Failure. No function throws or ends the process. One that
   returns a result says there what went wrong. One that reads or builds IR returns a null handle or zero, and the
   module keeps the first such error until it is taken. Threads. Any thread may call any function at any time. Calls on
   one module take turns. */
#ifndef SKERRY_SKERRY_H
#define SKERRY_SKERRY_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

const char* skerry_version(void);
/* The `skerry` program. It tunes the whole process, and leaves its memory for the process's end to free. */
int skerry_main(int argc, const char* const* argv);

/* Results */

typedef struct skerry_result skerry_result;

typedef struct {
  const char* data; /* A NUL follows the bytes. */
  size_t size;
} skerry_bytes;

typedef struct {
  const char* severity;  /* "error", "warning", "remark" or "note" */
  const char* file;      /* Empty if it has no place. */
  unsigned line, column; /* From 1; 0 if unknown. */
  const char* message;
} skerry_diagnostic;

bool skerry_result_succeeded(const skerry_result* result);
/* The code, the text, or what the kernel printed. */
skerry_bytes skerry_result_output(const skerry_result* result);
/* The warnings and the error, as the program would print them. */
const char* skerry_result_messages(const skerry_result* result);
size_t skerry_result_diagnostic_count(const skerry_result* result);
skerry_diagnostic skerry_result_diagnostic(const skerry_result* result, size_t index);
/* What a compile settled on, such as "sm_90" and "ptx"; and its report in JSON, if the option `report` was given. */
const char* skerry_result_target(const skerry_result* result);
const char* skerry_result_kind(const skerry_result* result);
const char* skerry_result_report(const skerry_result* result);
void skerry_result_free(skerry_result* result);

/* Compiling and running */

/* MLIR, LLVM IR or SPIR-V, as text or binary. With null `data`, the file `name` is read. */
typedef struct {
  const char* name; /* For messages; may be null. */
  const void* data;
  size_t size;
} skerry_source;

/* The command line's options without their dashes, up to a null pointer: {"target=sm_90", "O=3", "no-line-info", NULL}.
   Null stands for none. */
typedef const char* const* skerry_options;

skerry_result* skerry_compile(skerry_source source, skerry_options options);

typedef enum {
  SKERRY_NULL,
  SKERRY_BUFFER,           /* `size` bytes at `data`, which the kernel works on in place. */
  SKERRY_READ_ONLY_BUFFER, /* The same, but it is an error if the kernel changes them. */
  SKERRY_SCALAR,           /* A value of `type` at `data`. */
  SKERRY_INTEGER,          /* An int64_t at `data`, and a double: they take the type of their parameter. */
  SKERRY_REAL,
  SKERRY_LOCAL,      /* `size` bytes of shared memory. */
  SKERRY_CUDA_BUFFER /* `size` bytes at `data` in an NVIDIA GPU's memory. It needs "on=cuda". */
} skerry_argument_kind;

typedef struct {
  skerry_argument_kind kind;
  void* data;
  size_t size;
  const char* type; /* "i32", "f16" and so on. */
  const char* name; /* For messages; may be null. */
} skerry_argument;

typedef struct {
  const skerry_argument* arguments;
  size_t argument_count;
  /* May be null. Is asked many times a second, on the calling thread, whether to give up. */
  bool (*should_stop)(void* data);
  void* stop_data;
} skerry_launch;

/* The options are those of `skerry run`: "grid=4", "block=16,16", "on=cuda". The source may also be PTX. */
skerry_result* skerry_run(skerry_source source, const skerry_launch* launch, skerry_options options);

/* Modules */

typedef struct skerry_module skerry_module;

/* Empty; null if memory has run out. */
skerry_module* skerry_module_new(void);
void skerry_module_free(skerry_module* module);
/* Replaces the module's contents, if it succeeds. The only option is "allow-unregistered-dialect". */
skerry_result* skerry_module_parse(skerry_module* module, skerry_source source, skerry_options options);
/* Fails with the error that the module has kept, and forgets it; null if there is none. */
skerry_result* skerry_module_take_error(skerry_module* module);

/* These four fail if the module has kept an error, or does not verify. */
skerry_result* skerry_module_verify(skerry_module* module);
/* "cse,canonicalize", or mlir-opt's nested form. If it fails, the module stays as it was. */
skerry_result* skerry_module_run_passes(skerry_module* module, const char* pipeline);
/* As "mlir", "mlir-with-locations", "bytecode", "llvm", "bitcode" or "dot". */
skerry_result* skerry_module_write(skerry_module* module, const char* format);
/* The module stays as it is. */
skerry_result* skerry_module_compile(skerry_module* module, skerry_options options);

/* Walking */

/* Handles are values, and are never freed. Ops, blocks and values last until the module is parsed into, has passes run
   on it, or is freed; in the first two cases their use is an error. Attributes and types last as long as the module. */
typedef struct {
  skerry_module* module;
  const void* storage; /* Null in a null handle. */
  uint32_t id, generation;
} skerry_handle;

typedef struct {
  skerry_handle handle;
} skerry_op;
typedef struct {
  skerry_handle handle;
} skerry_block;
typedef struct {
  skerry_handle handle;
} skerry_value;
/* An attribute, a type or a location. */
typedef struct {
  skerry_handle handle;
} skerry_attr;

typedef struct {
  const char* name;
  skerry_attr value;
} skerry_named_attr;

/* A function with `out` and `room` writes at most `room` items, and returns how many there are. */
skerry_op skerry_module_root(skerry_module* module);
const char* skerry_op_name(skerry_op op);
skerry_op skerry_op_parent(skerry_op op);
skerry_attr skerry_op_location(skerry_op op);
/* The successors' arguments come last. */
size_t skerry_op_operands(skerry_op op, skerry_value* out, size_t room);
size_t skerry_op_results(skerry_op op, skerry_value* out, size_t room);
size_t skerry_op_successors(skerry_op op, skerry_block* out, size_t room);
size_t skerry_op_attrs(skerry_op op, skerry_named_attr* out, size_t room);
size_t skerry_op_region_count(skerry_op op);
size_t skerry_op_blocks(skerry_op op, size_t region, skerry_block* out, size_t room);
skerry_op skerry_block_parent(skerry_block block);
size_t skerry_block_arguments(skerry_block block, skerry_value* out, size_t room);
size_t skerry_block_ops(skerry_block block, skerry_op* out, size_t room);
skerry_attr skerry_value_type(skerry_value value);
/* Null for a block's argument. */
skerry_op skerry_value_definition(skerry_value value);

/* As MLIR writes it. */
skerry_result* skerry_attr_text(skerry_attr attr);
/* Each returns whether the attribute is of that kind. A symbol counts as the string of its name. */
bool skerry_attr_as_integer(skerry_attr attr, int64_t* out);
bool skerry_attr_as_real(skerry_attr attr, double* out);
bool skerry_attr_as_string(skerry_attr attr, skerry_bytes* out);

/* Building */

skerry_attr skerry_type_integer(skerry_module* module, unsigned bits);
/* "f32", "bf16", "f8E5M2" and so on. */
skerry_attr skerry_type_float(skerry_module* module, const char* name);
skerry_attr skerry_type_pointer(skerry_module* module, unsigned address_space);
skerry_attr skerry_type_vector(skerry_attr element, uint32_t lanes);
skerry_attr skerry_type_array(skerry_attr element, uint64_t length);
skerry_attr skerry_type_struct(skerry_module* module, const skerry_attr* fields, size_t count);
/* `result` points to its type, or is null for none. */
skerry_attr skerry_type_function(skerry_module* module, const skerry_attr* result, const skerry_attr* parameters,
                                 size_t count);

/* Any attribute or type, from its text. */
skerry_attr skerry_attr_parse(skerry_module* module, const char* text);
skerry_attr skerry_attr_unit(skerry_module* module);
/* Of an integer or float type; for a vector type, every lane has the value. */
skerry_attr skerry_attr_integer(skerry_attr type, int64_t value);
skerry_attr skerry_attr_real(skerry_attr type, double value);
skerry_attr skerry_attr_string(skerry_module* module, const char* data, size_t size);
skerry_attr skerry_attr_array(skerry_module* module, const skerry_attr* elements, size_t count);
/* `array<i32: …>` */
skerry_attr skerry_attr_integers(skerry_module* module, const int32_t* values, size_t count);
skerry_attr skerry_attr_location(skerry_module* module, const char* file, unsigned line, unsigned column);

typedef struct {
  skerry_block block;
  const skerry_value* arguments;
  size_t argument_count;
} skerry_successor;

/* An attribute is made to fit the op: a string may name an enum's case or a symbol, an integer may have any type, and
   a unit is true. Operands beyond the fixed ones go to the first groups that take them, unless `operandSegmentSizes`
   says. */
typedef struct {
  const char* name; /* "llvm.add" */
  const skerry_value* operands;
  size_t operand_count;
  const skerry_attr* result_types; /* With none, those that follow from the op and its operands. */
  size_t result_count;
  const skerry_named_attr* attrs;
  size_t attr_count;
  const skerry_successor* successors;
  size_t successor_count;
  skerry_attr location; /* May be null. */
} skerry_op_spec;

/* The new op's regions are empty. */
skerry_op skerry_block_append(skerry_block block, const skerry_op_spec* spec);
skerry_block skerry_op_add_block(skerry_op op, size_t region, const skerry_attr* argument_types, size_t count);
/* `value` points to it, or is null to remove it. */
void skerry_op_set_attr(skerry_op op, const char* name, const skerry_attr* value);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
#endif
