// The C interface's launches.
#include "api/result.h"
#include "driver/run_options.h"
#include "ir/parse_scalar.h"

#include <cstring>
#include <future>

using namespace skerry;
using namespace skerry::api;

namespace {

using Form = KernelArgument::Form;

template <class T>
T valueAt(const void* data) {
  T value;
  std::memcpy(&value, data, sizeof value);
  return value;
}

Attr scalarOf(Context& context, const skerry_argument& given) {
  if (!given.data) fail(Location(), "a scalar argument has no data");
  if (given.kind == SKERRY_INTEGER) return integerAttr(context, types::i64, valueAt<int64_t>(given.data));
  if (given.kind == SKERRY_REAL) return floatAttr(context, types::f64, APFloat(valueAt<double>(given.data)));
  const Type type = scalarTypeNamed(context, given.type ? given.type : "");
  if (!type) fail(Location(), "'{}' is no scalar type", given.type ? given.type : "");
  APInt bits(static_cast<unsigned>(8 * elementBytes(type)), 0);
  llvm::LoadIntFromMemory(bits, static_cast<const uint8_t*>(given.data), bits.getBitWidth() / 8);
  return scalarAttr(context, type, bits.trunc(bitWidth(type)));
}

/// Where the kernel's parameters are not known, it has 32 bits if that is enough.
void leaveUntyped(Context& context, KernelArgument& argument) {
  argument.untyped = argument.scalar;
  if (const Attr narrow =
          convertScalar(context, argument.untyped, argument.untyped.is(kind::Float) ? types::f32 : types::i32))
    argument.scalar = narrow;
}

/// The kernel gets a copy of a read-only buffer.
class BoundArguments {
public:
  BoundArguments(Context& context, ArrayRef<skerry_argument> given) : given(given), copies(given.size()) {
    for (const auto [i, argument] : llvm::enumerate(given)) {
      KernelArgument& made =
          bound.emplace_back(KernelArgument{.name = argument.name ? argument.name : format("#{}", i + 1)});
      if (isBuffer(argument)) {
        made.form = Form::Buffer;
        made.data = bufferFor(i);
      } else if (argument.kind == SKERRY_CUDA_BUFFER) {
        made.form = Form::Buffer;
        made.data = bytesOf(argument);
        made.isOnGpu = true;
      } else if (argument.kind == SKERRY_LOCAL) {
        made.form = Form::LocalMemory;
        made.bytes = static_cast<uint32_t>(std::min<size_t>(argument.size, INT32_MAX));
      } else if (argument.kind != SKERRY_NULL) {
        made.form = Form::Scalar;
        made.scalar = scalarOf(context, argument);
        if (argument.kind != SKERRY_SCALAR) leaveUntyped(context, made);
      }
    }
  }

  void checkUnchanged() const {
    for (const auto [argument, copy, made] : llvm::zip(given, copies, bound))
      if (!copy.empty() && std::memcmp(copy.data(), argument.data, copy.size()) != 0)
        fail(Location(), "the kernel changed argument {}, which is read-only", made.name);
  }

  std::vector<KernelArgument> bound;

private:
  static bool isBuffer(const skerry_argument& argument) {
    return argument.kind == SKERRY_BUFFER || argument.kind == SKERRY_READ_ONLY_BUFFER;
  }
  static MutableArrayRef<char> bytesOf(const skerry_argument& argument) {
    if (!argument.data && argument.size != 0) fail(Location(), "a buffer has a size, but no data");
    return {static_cast<char*>(argument.data), argument.size};
  }

  /// An executor gives each buffer an address of its own, so two may be the same, but may not overlap otherwise.
  MutableArrayRef<char> bufferFor(size_t index) {
    const MutableArrayRef<char> own = bytesOf(given[index]);
    bool isWritable = given[index].kind == SKERRY_BUFFER;
    for (const auto [i, other] : llvm::enumerate(given)) {
      const MutableArrayRef<char> theirs = isBuffer(other) ? bytesOf(other) : MutableArrayRef<char>();
      const bool isSame = theirs.data() == own.data() && theirs.size() == own.size();
      if (!isSame && std::less()(theirs.begin(), own.end()) && std::less()(own.begin(), theirs.end()) &&
          other.kind == SKERRY_BUFFER)
        fail(Location(), "arguments {} and {} overlap, but are not the same buffer", i + 1, index + 1);
      isWritable |= isSame && other.kind == SKERRY_BUFFER;
    }
    if (isWritable) return own;
    copies[index].assign(own.begin(), own.end());
    return copies[index];
  }

  ArrayRef<skerry_argument> given;
  std::vector<std::vector<char>> copies;
};

/// The job gets a thread of its own, so that this one is free to ask.
void runWhileAsking(const skerry_launch& launch, std::atomic<bool>& stop, const std::function<void()>& job) {
  std::future<void> done = std::async(std::launch::async, job);
  while (done.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout)
    if (!stop && launch.should_stop(launch.stop_data)) stop = true;
  done.get();
}

} // namespace

skerry_result* skerry_run(skerry_source source, const skerry_launch* launch, skerry_options options) {
  return performAlone([&](Context& context, skerry_result& result) {
    const skerry_launch given = launch ? *launch : skerry_launch{};
    RunRequest request;
    forEachOption(options,
                  [&](std::string_view name, const std::string& value) { setRunOption(request, name, value); });
    const BoundArguments arguments(context, {given.arguments, given.argument_count});
    request.launch.arguments = arguments.bound;
    std::atomic<bool> stop = false;
    request.options.cpu.stop.interrupt = &stop;
    request.options.cpu.print = [&](std::string_view text) { result.output += text; };
    const auto job = [&] { runKernel(context, sourceOf(source), request.launch, request.options); };
    if (given.should_stop)
      runWhileAsking(given, stop, job);
    else
      job();
    arguments.checkUnchanged();
  });
}
