// Builds saxpy.mlir's kernel without text, runs it on the CPU, and prints its PTX.
#include <skerry/builder.hpp>

#include <iostream>

namespace {

skerry::Module buildSaxpy() {
  skerry::Module module;
  skerry::Builder build(module);
  const skerry::Type f32 = module.floatType("f32"), i32 = module.integerType(32), pointer = module.pointerType();
  build.kernel("saxpy", {f32, pointer, pointer, i32});
  const std::vector<skerry::Value> parameters = build.block.arguments();
  const auto read = [&](const std::string& name) { return build.value("nvvm.read.ptx.sreg." + name, {}, i32); };
  const skerry::Value first = build.value("llvm.mul", {read("ctaid.x"), read("ntid.x")}),
                      i = build.value("llvm.add", {first, read("tid.x")});
  const skerry::Block work = build.addBlock(), done = build.addBlock();
  build.branchIf(build.compareIntegers("slt", i, parameters[3]), {work}, {done});

  build.block = work;
  const skerry::Value x = build.elementAt(f32, parameters[1], i), y = build.elementAt(f32, parameters[2], i);
  build.store(build.value("llvm.intr.fma", {parameters[0], build.load(f32, x), build.load(f32, y)}), y);
  build.branch({done});
  build.block = done;
  build.ret();
  return module;
}

} // namespace

int main() try {
  const skerry::Module module = buildSaxpy();
  std::vector<float> x = {1, 2, 3}, y = {10, 20, 30};
  module.run({skerry::real(2), skerry::buffer(x), skerry::buffer(y), skerry::integer(3)}, {"block=32"});
  std::cout << y[0] << ' ' << y[1] << ' ' << y[2] << '\n' << module.compile({"target=sm_90"}).output();
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
