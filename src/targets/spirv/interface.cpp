#include "targets/spirv/interface.h"

#include "ir/diagnostics.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/JSON.h>

namespace skerry::spirv {
namespace {

namespace json = llvm::json;
namespace endian = llvm::support::endian;

constexpr llvm::StringRef marker = "skerry.interface ";
constexpr llvm::StringRef kindNames[] = {"buffer", "local", "scalar", "bytes", "image", "sampler"};

template <class Range, class Write>
void writeObjects(json::OStream& out, llvm::StringRef key, const Range& items, Write write) {
  out.attributeArray(key, [&] {
    for (const auto& item : items) out.object([&] { write(item); });
  });
}

std::string asUtf8(const std::string& text) { return json::isUTF8(text) ? text : json::fixUTF8(text); }

void writeKernel(json::OStream& out, const KernelInterface& kernel, Api api) {
  out.attribute("name", asUtf8(kernel.name));
  writeObjects(out, "parameters", kernel.parameters, [&](const KernelParameter& parameter) {
    out.attribute("kind", kindNames[static_cast<size_t>(parameter.kind)]);
    out.attribute("type", asUtf8(parameter.type));
    if (api == Api::Vulkan) out.attribute("offset", parameter.offset);
    out.attribute("size", parameter.size);
  });
  if (kernel.blockSize[0] != 0) out.attribute("block_size", json::Array(kernel.blockSize));
  if (kernel.subgroupSize != 0) out.attribute("subgroup_size", kernel.subgroupSize);
  out.attribute("static_shared_bytes", kernel.staticSharedBytes);
  out.attribute("dynamic_shared", kernel.hasDynamicShared);
  if (api != Api::Vulkan) return;
  out.attribute("argument_bytes", kernel.argumentBytes);
  out.attribute("argument_buffer", kernel.hasArgumentBuffer);
  if (kernel.dataOffset) out.attribute("data_offset", *kernel.dataOffset);
  out.attribute("push_constant_bytes", kernel.pushConstantBytes);
}

void writeData(json::OStream& out, const ModuleData& data) {
  out.attribute("size", data.size);
  out.attribute("initial_bytes", llvm::toHex(data.initialBytes, true));
  out.attribute("relocations", json::Array(data.relocations));
  writeObjects(out, "variables", data.variables, [&](const ModuleData::Variable& variable) {
    out.attribute("name", asUtf8(variable.name));
    out.attribute("offset", variable.offset);
    out.attribute("size", variable.size);
  });
}

void require(bool isIntact) {
  if (!isIntact) fail(Location(), "the module's description of its kernels is damaged");
}

/// No offset or size may lie beyond `limit`.
uint64_t numberIn(const json::Value& value, uint64_t limit = UINT32_MAX) {
  const std::optional<uint64_t> number = value.getAsUINT64();
  require(number && *number <= limit);
  return number.value_or(0);
}

/// A JSON object whose absent members are zero or empty.
class Record {
public:
  explicit Record(const json::Value& value) : object(value.getAsObject()) { require(object != nullptr); }

  const json::Value* find(llvm::StringRef key) const { return object->get(key); }
  uint64_t number(llvm::StringRef key, uint64_t limit = UINT32_MAX) const {
    return find(key) ? numberIn(*find(key), limit) : 0;
  }
  bool flag(llvm::StringRef key) const { return object->getBoolean(key).value_or(false); }
  std::string text(llvm::StringRef key) const { return object->getString(key).value_or("").str(); }
  ArrayRef<json::Value> list(llvm::StringRef key) const {
    const json::Array* array = object->getArray(key);
    return array ? ArrayRef(array->data(), array->size()) : ArrayRef<json::Value>();
  }

private:
  const json::Object* object;
};

KernelParameter readParameter(Record record) {
  const auto* kind = llvm::find(kindNames, record.text("kind"));
  require(kind != std::end(kindNames));
  return {static_cast<KernelParameter::Kind>(kind - kindNames), record.text("type"),
          static_cast<uint32_t>(record.number("offset")), static_cast<uint32_t>(record.number("size"))};
}

KernelInterface readKernel(Record record, Api api) {
  KernelInterface kernel;
  kernel.name = record.text("name");
  for (const auto [size, value] : llvm::zip(kernel.blockSize, record.list("block_size"))) size = numberIn(value);
  kernel.subgroupSize = record.number("subgroup_size");
  kernel.staticSharedBytes = record.number("static_shared_bytes");
  kernel.hasDynamicShared = record.flag("dynamic_shared");
  kernel.argumentBytes = record.number("argument_bytes");
  kernel.hasArgumentBuffer = record.flag("argument_buffer");
  kernel.pushConstantBytes = record.number("push_constant_bytes");
  require(kernel.pushConstantBytes >= (kernel.hasArgumentBuffer ? sizeof(uint64_t) : kernel.argumentBytes));
  if (record.find("data_offset")) {
    kernel.dataOffset = record.number("data_offset");
    require(*kernel.dataOffset + sizeof(uint64_t) <= kernel.pushConstantBytes);
  }
  for (const json::Value& value : record.list("parameters")) {
    const KernelParameter& parameter = kernel.parameters.emplace_back(readParameter(Record(value)));
    require(api != Api::Vulkan || (uint64_t(parameter.offset) + parameter.size <= kernel.argumentBytes &&
                                   parameter.kind <= KernelParameter::Kind::Bytes));
  }
  return kernel;
}

ModuleData readData(Record record) {
  ModuleData data;
  data.size = record.number("size");
  require(llvm::tryGetFromHex(record.text("initial_bytes"), data.initialBytes) &&
          data.initialBytes.size() <= data.size);
  for (const json::Value& value : record.list("relocations"))
    require(data.relocations.emplace_back(numberIn(value)) + sizeof(uint64_t) <= data.size);
  for (const json::Value& value : record.list("variables")) {
    const Record variable(value);
    const uint64_t offset = variable.number("offset", data.size);
    data.variables.push_back({variable.text("name"), offset, variable.number("size", data.size - offset)});
  }
  return data;
}

/// The marked strings of the module, joined.
std::string carriedText(std::string_view binary) {
  constexpr size_t headerBytes = 20;
  constexpr uint16_t sourceExtension = 4, function = 54;
  std::string text;
  for (size_t at = headerBytes; at + 4 <= binary.size();) {
    const uint16_t opcode = endian::read16le(&binary[at]);
    const size_t bytes = 4 * size_t(endian::read16le(&binary[at + 2]));
    if (bytes == 0 || opcode == function) break;
    llvm::StringRef operand = binary.substr(at + 4, bytes - 4);
    if (opcode == sourceExtension && operand.consume_front(marker)) text += operand.split('\0').first;
    at += bytes;
  }
  return text;
}

/// LLVM's parser recurses, and ours nests five deep.
bool isShallow(llvm::StringRef text) {
  constexpr int deepest = 8;
  int depth = 0;
  bool isQuoted = false;
  for (size_t i = 0; i < text.size() && depth <= deepest; ++i) {
    if (text[i] == '\\')
      ++i;
    else if (text[i] == '"')
      isQuoted = !isQuoted;
    else if (!isQuoted)
      depth += int(text[i] == '[' || text[i] == '{') - int(text[i] == ']' || text[i] == '}');
  }
  return depth <= deepest;
}

} // namespace

std::string ModuleData::imageAt(uint64_t address) const {
  std::string image = initialBytes;
  image.resize(size);
  for (const uint64_t offset : relocations)
    endian::write64le(&image[offset], endian::read64le(&image[offset]) + address);
  return image;
}

std::string toJson(const Interface& interface, bool isIndented) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, isIndented ? 2 : 0);
  out.object([&] {
    out.attribute("api", interface.api == Api::Vulkan ? "vulkan" : "opencl");
    writeObjects(out, "kernels", interface.kernels,
                 [&](const KernelInterface& kernel) { writeKernel(out, kernel, interface.api); });
    if (interface.data.size != 0) out.attributeObject("data", [&] { writeData(out, interface.data); });
  });
  return text;
}

std::vector<std::string> toSourceExtensions(const Interface& interface) {
  constexpr size_t longest = 60'000; // An instruction holds 262,136 bytes, but some readers take fewer.
  const std::string text = toJson(interface, false);
  std::vector<std::string> strings;
  for (llvm::StringRef rest = text; !rest.empty();) {
    size_t length = std::min(longest, rest.size());
    while (length < rest.size() && !llvm::isASCII(rest[length]) && (rest[length] & 0x40) == 0) ++length;
    strings.push_back((marker + rest.take_front(length)).str());
    rest = rest.drop_front(length);
  }
  return strings;
}

std::optional<Interface> readInterface(std::string_view binary) {
  const std::string text = carriedText(binary);
  if (text.empty()) return std::nullopt;
  require(isShallow(text));
  const json::Value parsed = llvm::expectedToOptional(json::parse(text)).value_or(nullptr);
  const Record record(parsed);
  Interface interface;
  interface.api = record.text("api") == "vulkan" ? Api::Vulkan : Api::OpenCl;
  for (const json::Value& kernel : record.list("kernels"))
    interface.kernels.push_back(readKernel(Record(kernel), interface.api));
  if (const json::Value* data = record.find("data")) interface.data = readData(Record(*data));
  return interface;
}

} // namespace skerry::spirv
