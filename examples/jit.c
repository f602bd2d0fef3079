/* A JIT in C: it makes a kernel for a polynomial that is known only at run time, compiles it, and runs it.
   cc jit.c $(pkg-config --cflags --libs skerry) && ./a.out 2 -3 0.5 */
#include <skerry/skerry.h>

#include <stdio.h>
#include <stdlib.h>

enum { points = 4 };

/* The first result of a new op. `type` may be null if it follows from the operands, and `attr` if there is none. */
static skerry_value add(skerry_block block, const char* name, const skerry_value* operands, size_t count,
                        const skerry_attr* type, const skerry_named_attr* attr) {
  const skerry_op_spec spec = {.name = name,
                               .operands = operands,
                               .operand_count = count,
                               .result_types = type,
                               .result_count = type != NULL,
                               .attrs = attr,
                               .attr_count = attr != NULL};
  skerry_value result = {0};
  skerry_op_results(skerry_block_append(block, &spec), &result, 1);
  return result;
}

static skerry_block addKernel(skerry_module* module, skerry_attr parameter) {
  const skerry_named_attr attrs[] = {{"sym_name", skerry_attr_string(module, "polynomial", 10)},
                                     {"function_type", skerry_type_function(module, NULL, &parameter, 1)},
                                     {"nvvm.kernel", skerry_attr_unit(module)}};
  const skerry_op_spec spec = {.name = "llvm.func", .attrs = attrs, .attr_count = 3};
  skerry_block top;
  skerry_op_blocks(skerry_module_root(module), 0, &top, 1);
  return skerry_op_add_block(skerry_block_append(top, &spec), 0, &parameter, 1);
}

/* Each thread replaces one x by the polynomial's value there. A mistake here shows when the module is next used. */
static void build(skerry_module* module, char** coefficients, int count) {
  const skerry_attr f32 = skerry_type_float(module, "f32"), i32 = skerry_type_integer(module, 32),
                    pointer = skerry_type_pointer(module, 0);
  const skerry_block body = addKernel(module, pointer);
  skerry_value indexed[2], place;
  skerry_block_arguments(body, indexed, 1);
  indexed[1] = add(body, "nvvm.read.ptx.sreg.tid.x", NULL, 0, &i32, NULL);
  const int32_t dynamic = INT32_MIN;
  const skerry_named_attr layout[] = {{"elem_type", f32},
                                      {"rawConstantIndices", skerry_attr_integers(module, &dynamic, 1)}};
  const skerry_op_spec element = {"llvm.getelementptr", indexed, 2, &pointer, 1, layout, 2};
  skerry_op_results(skerry_block_append(body, &element), &place, 1);

  const skerry_value x = add(body, "llvm.load", &place, 1, &f32, NULL);
  skerry_value sum = add(body, "llvm.mlir.zero", NULL, 0, &f32, NULL);
  for (int i = 0; i < count; ++i) {
    const skerry_named_attr value = {"value", skerry_attr_real(f32, strtod(coefficients[i], NULL))};
    const skerry_value terms[] = {sum, x, add(body, "llvm.mlir.constant", NULL, 0, &f32, &value)};
    sum = add(body, "llvm.intr.fma", terms, 3, NULL, NULL);
  }
  add(body, "llvm.store", (skerry_value[]){sum, place}, 2, NULL, NULL);
  add(body, "llvm.return", NULL, 0, NULL, NULL);
}

static skerry_result* required(skerry_result* result) {
  fputs(skerry_result_messages(result), stderr);
  if (!skerry_result_succeeded(result)) exit(1);
  return result;
}

int main(int argc, char** argv) {
  skerry_module* module = skerry_module_new();
  build(module, argv + 1, argc - 1);
  skerry_result* ptx = required(skerry_module_compile(module, (const char*[]){"target=sm_80", NULL}));
  skerry_module_free(module);
  const skerry_bytes code = skerry_result_output(ptx);
  puts(code.data);

  /* With "on=cuda", the same call launches it on a GPU. */
  float values[points] = {0, 1, 2, 3};
  const skerry_argument argument = {.kind = SKERRY_BUFFER, .data = values, .size = sizeof values};
  const skerry_launch launch = {.arguments = &argument, .argument_count = 1};
  const skerry_source source = {"polynomial.ptx", code.data, code.size};
  skerry_result_free(required(skerry_run(source, &launch, (const char*[]){"block=4", NULL})));
  skerry_result_free(ptx);
  for (int i = 0; i < points; ++i) printf("p(%d) = %g\n", i, values[i]);
  return 0;
}
