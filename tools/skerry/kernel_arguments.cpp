#include "kernel_arguments.h"

#include "commands.h"
#include "dialects/llvm/float_bits.h"
#include "ir/parse_scalar.h"
#include "passes/opencl/sampler.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstring>

namespace skerry {
namespace {

using llvm::StringRef;
using Form = KernelArgument::Form;
using Role = KernelArgument::Role;

/// Notes a leading `ROLE:` or `ROLE@SLOT:` in the argument, and returns what follows it.
StringRef consumeRole(StringRef word, KernelArgument& argument) {
  constexpr StringRef names[] = {"value",     "image", "image-norm", "cube",      "sampler",
                                 "constants", "pixel", "position",   "parameter", "stream"};
  const auto [head, rest] = word.split(':');
  const auto [name, slot] = head.split('@');
  const StringRef* found = llvm::find(names, name);
  if (found == std::end(names)) return word;
  argument.role = static_cast<Role>(found - std::begin(names) + 1);
  if (name != head && slot.getAsInteger(10, argument.slot.emplace()))
    throw UsageError(format("'{}' needs a number after its @", word.str()));
  return rest;
}

uint32_t samplerBits(StringRef words) {
  struct Mode {
    StringRef name;
    uint32_t bits, replaced;
  };
  using namespace opencl::sampler;
  constexpr Mode modes[] = {{"nearest", nearest, linear},   {"linear", linear, nearest},
                            {"edge", edge, addressing},     {"border", border, addressing},
                            {"repeat", repeat, addressing}, {"mirror", mirror, addressing},
                            {"normalized", normalized, 0}};
  uint32_t bits = nearest | edge;
  for (const StringRef word : llvm::split(words, ',')) {
    const Mode* mode = llvm::find_if(modes, [&](const Mode& each) { return each.name == word; });
    if (mode == std::end(modes))
      throw UsageError(format("a sampler cannot be '{}'; it is nearest or linear, then edge, border, repeat or mirror, "
                              "and perhaps normalized, as in sampler:linear,repeat,normalized",
                              word.str()));
    bits = (bits & ~mode->replaced) | mode->bits;
  }
  return bits;
}

/// Neither need exist.
bool isSameFile(const std::string& a, const std::string& b) {
  namespace path = llvm::sys::path;
  const auto folderOf = [](const std::string& file) {
    return path::has_parent_path(file) ? path::parent_path(file) : ".";
  };
  return a == b || llvm::sys::fs::equivalent(a, b) ||
         (path::filename(a) == path::filename(b) && llvm::sys::fs::equivalent(folderOf(a), folderOf(b)));
}

/// One element of an array, for comparing and showing.
struct Element {
  Element(const NpyArray& array, size_t index) {
    const StringRef descriptor = array.descriptor;
    if (descriptor.substr(2).getAsInteger(10, size) || size == 0 || size > sizeof(bits)) size = 1;
    if ((index + 1) * size <= array.data.size()) std::memcpy(&bits, &array.data[index * size], size);
    kind = descriptor.size() > 1 ? descriptor[1] : 'u';
  }
  double real() const {
    return ll::toDouble(size == 8 ? FloatKind::f64 : size == 4 ? FloatKind::f32 : FloatKind::f16, bits);
  }
  std::string text() const {
    return kind == 'f'   ? format("{}", real())
           : kind == 'i' ? format("{}", llvm::SignExtend64(bits, 8 * size))
                         : format("{}", bits);
  }

  uint64_t bits = 0;
  unsigned size = 1;
  char kind;
};

} // namespace

KernelArguments::KernelArguments(Context& context, const Arguments& words) {
  for (const std::string& word : words) {
    KernelArgument& argument = arguments.emplace_back(KernelArgument{.name = word}, 0).first;
    const StringRef plain = consumeRole(word, argument);
    const auto [head, rest] = plain.split(':');
    if (argument.role == Role::Sampler) {
      argument.form = Form::Scalar;
      argument.scalar = integerAttr(context, types::i32, APInt(32, samplerBits(plain)));
    } else if (head == "in" || head == "inout" || head == "out") {
      addFile(head, rest);
    } else if (argument.role != Role::Plain) {
      throw UsageError(format("'{}' needs in:, inout: or out: and a file after its first part", word));
    } else if (head == "local" && !rest.getAsInteger(10, argument.bytes)) {
      argument.form = Form::LocalMemory;
    } else if (word != "null") {
      argument.form = Form::Scalar;
      argument.scalar = parseScalar(context, scalarTypeNamed(context, head), rest);
      if (!argument.scalar)
        throw UsageError(format("'{}' is no argument, or is out of range; they are like in:a.npy, inout:b.npy, "
                                "out:c.npy:f32:128x64, i32:5, f32:0.5, local:1024 and null",
                                word));
    }
  }
}

void KernelArguments::addFile(StringRef mode, StringRef rest) {
  File file{rest.str(), {}, mode != "in"};
  if (mode == "out") {
    const auto [start, axes] = rest.rsplit(':');
    const auto [path, type] = start.rsplit(':');
    SmallVector<uint64_t> shape;
    for (const StringRef axis : llvm::split(axes, 'x'))
      if (axis.getAsInteger(10, shape.emplace_back()) || path.empty())
        throw UsageError(format("'out:{}' needs a file, a type and a shape, as in out:c.npy:f32:128x64", rest.str()));
    file = {path.str(), NpyArray::zeros(type, shape), true};
  }
  auto& [argument, index] = arguments.back();
  argument.form = Form::Buffer;
  argument.name = file.path;
  argument.isOutput = file.isOutput;
  // A file that is given twice is one buffer.
  index = llvm::find_if(files, [&](const File& other) { return isSameFile(other.path, file.path); }) - files.begin();
  if (index < files.size()) {
    if (mode == "out") throw UsageError(format("{} is an earlier argument too; make both inout:", file.path));
    files[index].isOutput |= file.isOutput;
    return;
  }
  if (mode != "out") file.array = NpyArray::parse(Source::read(file.path));
  files.push_back(std::move(file));
}

std::vector<KernelArgument> KernelArguments::bind() {
  std::vector<KernelArgument> bound;
  for (const auto& [argument, file] : arguments) {
    if (bound.emplace_back(argument).form != Form::Buffer) continue;
    NpyArray& array = files[file].array;
    bound.back().data = array.data;
    bound.back().descriptor = array.descriptor;
    bound.back().shape = array.shape;
  }
  return bound;
}

void KernelArguments::saveOutputs(const std::string& kernelPath) const {
  Arguments paths;
  SmallVector<const NpyArray*> arrays;
  for (const File& file : files) {
    if (!file.isOutput) continue;
    protectInput(kernelPath, file.path);
    paths.push_back(file.path);
    arrays.push_back(&file.array);
  }
  saveAll(paths, [&](size_t i, llvm::raw_ostream& out) { out << arrays[i]->header << asBytes<char>(arrays[i]->data); });
}

std::string KernelArguments::firstDifference(const KernelArguments& other, double relative, double absolute) const {
  for (const auto [file, twin] : llvm::zip(files, other.files))
    for (size_t i = 0, count = file.isOutput ? file.array.data.size() / Element(file.array, 0).size : 0; i < count;
         ++i) {
      const Element a(file.array, i), b(twin.array, i);
      const bool isClose = a.kind == 'f' && ((std::isnan(a.real()) && std::isnan(b.real())) ||
                                             std::abs(a.real() - b.real()) <= absolute + relative * std::abs(b.real()));
      if (a.bits != b.bits && !isClose)
        return format("element {} of {} is {} against {}", i, file.path, a.text(), b.text());
    }
  return {};
}

} // namespace skerry
