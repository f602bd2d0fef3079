// Skerry's C++ interface: the C interface with ownership and exceptions. It needs C++17. builder.hpp makes IR.
#pragma once

#include "skerry/skerry.h"

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Its own namespace keeps these names apart from the library's inner ones.
namespace skerry {
inline namespace v1 {

class Result {
public:
  explicit Result(skerry_result* owned) : result(owned, skerry_result_free) {}

  /// The code, the text, or what the kernel printed. The texts last as long as the result.
  std::string_view output() const {
    const skerry_bytes bytes = skerry_result_output(result.get());
    return {bytes.data, bytes.size};
  }
  const char* messages() const { return skerry_result_messages(result.get()); }
  const char* target() const { return skerry_result_target(result.get()); }
  const char* kind() const { return skerry_result_kind(result.get()); }
  const char* report() const { return skerry_result_report(result.get()); }
  std::vector<skerry_diagnostic> diagnostics() const {
    std::vector<skerry_diagnostic> all(skerry_result_diagnostic_count(result.get()));
    for (size_t i = 0; i < all.size(); ++i) all[i] = skerry_result_diagnostic(result.get(), i);
    return all;
  }

private:
  std::shared_ptr<skerry_result> result;
};

/// Whatever fails throws this. `what` gives the messages as the program would print them.
class Error : public std::runtime_error {
public:
  explicit Error(Result failed) : std::runtime_error(failed.messages()), result(std::move(failed)) {}

  Result result;
};

/// The command line's options without their dashes: {"target=sm_90", "O=3"}.
using Options = std::vector<std::string>;

struct Source {
  /// The text must last until the call that takes the source returns.
  static Source text(std::string_view contents, std::string name = "<source>") { return {std::move(name), contents}; }
  static Source file(std::string path) { return {std::move(path), std::nullopt}; }

  skerry_source raw() const {
    return {name.c_str(),
            !contents           ? nullptr
            : contents->empty() ? ""
                                : contents->data(),
            contents ? contents->size() : 0};
  }

  std::string name;
  std::optional<std::string_view> contents;
};

namespace detail {

inline Result checked(skerry_result* owned) {
  const bool succeeded = skerry_result_succeeded(owned);
  if (!succeeded) throw Error(Result(owned));
  return Result(owned);
}

inline std::vector<const char*> pointersTo(const Options& options) {
  std::vector<const char*> pointers(options.size() + 1);
  for (size_t i = 0; i < options.size(); ++i) pointers[i] = options[i].c_str();
  return pointers;
}

/// Each handle keeps its module alive.
using Owner = std::shared_ptr<skerry_module>;

inline void throwKept(const Owner& module) {
  if (skerry_result* error = skerry_module_take_error(module.get())) throw Error(Result(error));
}

template <class Raw>
class Handle {
public:
  Handle(Owner module, Raw raw) : owner(std::move(module)), raw(raw) {
    if (!raw.handle.storage) throwKept(owner);
  }
  bool operator==(const Handle& other) const {
    return raw.handle.storage == other.raw.handle.storage && raw.handle.id == other.raw.handle.id &&
           raw.handle.generation == other.raw.handle.generation;
  }
  bool operator!=(const Handle& other) const { return !(*this == other); }

  Owner owner;
  Raw raw;

protected:
  template <class Wanted, class Item>
  std::optional<Wanted> unlessNull(Item item) const {
    Wanted wanted(owner, item);
    return item.handle.storage ? std::optional<Wanted>(std::move(wanted)) : std::nullopt;
  }

  /// `fill` is like skerry_op_operands, less its first parameter.
  template <class Item, class Fill>
  std::vector<Item> rawList(Fill fill) const {
    std::vector<Item> items(fill(nullptr, 0));
    fill(items.data(), items.size());
    if (items.empty()) throwKept(owner);
    return items;
  }
  template <class Wanted, class Item>
  std::vector<Wanted> list(size_t (*fill)(Raw, Item*, size_t)) const {
    return wrapAll<Wanted>(rawList<Item>([&](Item* out, size_t room) { return fill(raw, out, room); }));
  }
  template <class Wanted, class Item>
  std::vector<Wanted> wrapAll(const std::vector<Item>& items) const {
    std::vector<Wanted> all;
    all.reserve(items.size());
    for (const Item& item : items) all.emplace_back(owner, item);
    return all;
  }
};

template <class Item>
auto rawOf(const std::vector<Item>& items) {
  std::vector<decltype(Item::raw)> all;
  all.reserve(items.size());
  for (const Item& item : items) all.push_back(item.raw);
  return all;
}

} // namespace detail

inline Result compile(const Source& source, const Options& options) {
  return detail::checked(skerry_compile(source.raw(), detail::pointersTo(options).data()));
}

/// The options are those of `skerry run`: {"grid=4", "block=256"}. The arguments are made by the next three functions.
inline Result run(const Source& source, const std::vector<skerry_argument>& arguments, const Options& options,
                  bool (*shouldStop)(void*) = nullptr, void* stopData = nullptr) {
  const skerry_launch launch{arguments.data(), arguments.size(), shouldStop, stopData};
  return detail::checked(skerry_run(source.raw(), &launch, detail::pointersTo(options).data()));
}

template <class T>
skerry_argument buffer(std::vector<T>& items) {
  return {SKERRY_BUFFER, items.data(), items.size() * sizeof(T), nullptr, nullptr};
}
/// These take the type of their parameter. The number must last until `run` returns.
inline skerry_argument integer(const int64_t& number) {
  return {SKERRY_INTEGER, const_cast<int64_t*>(&number), 0, nullptr, nullptr};
}
inline skerry_argument real(const double& number) {
  return {SKERRY_REAL, const_cast<double*>(&number), 0, nullptr, nullptr};
}

/// An attribute, a type or a location.
class Attr : public detail::Handle<skerry_attr> {
public:
  using Handle::Handle;

  std::string text() const { return std::string(detail::checked(skerry_attr_text(raw)).output()); }
  std::optional<int64_t> asInteger() const { return read(skerry_attr_as_integer); }
  std::optional<double> asReal() const { return read(skerry_attr_as_real); }
  std::optional<std::string_view> asString() const {
    const std::optional<skerry_bytes> bytes = read(skerry_attr_as_string);
    return bytes ? std::optional(std::string_view(bytes->data, bytes->size)) : std::nullopt;
  }

  // Of a type.
  Attr vector(uint32_t lanes) const { return {owner, skerry_type_vector(raw, lanes)}; }
  Attr array(uint64_t length) const { return {owner, skerry_type_array(raw, length)}; }
  Attr integer(int64_t value) const { return {owner, skerry_attr_integer(raw, value)}; }
  Attr real(double value) const { return {owner, skerry_attr_real(raw, value)}; }

private:
  template <class T>
  std::optional<T> read(bool (*function)(skerry_attr, T*)) const {
    T value{};
    return function(raw, &value) ? std::optional(value) : std::nullopt;
  }
};

using Type = Attr;
using NamedAttrs = std::vector<std::pair<std::string, Attr>>;

class Op;

class Value : public detail::Handle<skerry_value> {
public:
  using Handle::Handle;

  Type type() const { return {owner, skerry_value_type(raw)}; }
  /// None for a block's argument.
  inline std::optional<Op> definition() const;
};

class Block : public detail::Handle<skerry_block> {
public:
  using Handle::Handle;

  inline Op parent() const;
  inline std::vector<Op> ops() const;
  std::vector<Value> arguments() const { return list<Value>(skerry_block_arguments); }
};

class Op : public detail::Handle<skerry_op> {
public:
  using Handle::Handle;

  std::string_view name() const {
    const std::string_view text = skerry_op_name(raw);
    if (text.empty()) detail::throwKept(owner);
    return text;
  }
  std::optional<Op> parent() const { return unlessNull<Op>(skerry_op_parent(raw)); }
  Attr location() const { return {owner, skerry_op_location(raw)}; }
  std::vector<Value> operands() const { return list<Value>(skerry_op_operands); }
  std::vector<Value> results() const { return list<Value>(skerry_op_results); }
  std::vector<Block> successors() const { return list<Block>(skerry_op_successors); }
  size_t regionCount() const {
    const size_t count = skerry_op_region_count(raw);
    if (count == 0) detail::throwKept(owner);
    return count;
  }
  std::vector<Block> blocks(size_t region = 0) const {
    return wrapAll<Block>(rawList<skerry_block>(
        [&](skerry_block* out, size_t room) { return skerry_op_blocks(raw, region, out, room); }));
  }
  NamedAttrs attrs() const {
    NamedAttrs all;
    for (const auto& [key, value] : rawList<skerry_named_attr>(
             [&](skerry_named_attr* out, size_t room) { return skerry_op_attrs(raw, out, room); }))
      all.emplace_back(key, Attr(owner, value));
    return all;
  }

  /// Calls `visit` on this op, and then on all that it holds.
  template <class Visit>
  void walk(Visit&& visit) const {
    visit(*this);
    for (size_t region = 0; region < regionCount(); ++region)
      for (const Block& block : blocks(region))
        for (const Op& op : block.ops()) op.walk(visit);
  }

  /// None removes it.
  void setAttr(const std::string& key, const std::optional<Attr>& value) const {
    skerry_op_set_attr(raw, key.c_str(), value ? &value->raw : nullptr);
    detail::throwKept(owner);
  }
  Block addBlock(const std::vector<Type>& arguments = {}, size_t region = 0) const {
    return {owner, skerry_op_add_block(raw, region, detail::rawOf(arguments).data(), arguments.size())};
  }
};

std::optional<Op> Value::definition() const { return unlessNull<Op>(skerry_value_definition(raw)); }
Op Block::parent() const { return {owner, skerry_block_parent(raw)}; }
std::vector<Op> Block::ops() const { return list<Op>(skerry_block_ops); }

/// Copies share the one module.
class Module {
public:
  Module() : owner(skerry_module_new(), skerry_module_free) {}
  explicit Module(detail::Owner shared) : owner(std::move(shared)) {}
  static Module parse(const Source& source, const Options& options = {}) {
    Module module;
    detail::checked(skerry_module_parse(module.raw(), source.raw(), detail::pointersTo(options).data()));
    return module;
  }

  Op root() const { return {owner, skerry_module_root(raw())}; }
  void verify() const { detail::checked(skerry_module_verify(raw())); }
  /// The module's ops, blocks and values must be looked up again afterwards.
  Result runPasses(const std::string& pipeline) const {
    return detail::checked(skerry_module_run_passes(raw(), pipeline.c_str()));
  }
  /// As "mlir", "mlir-with-locations", "bytecode", "llvm", "bitcode" or "dot".
  Result write(const std::string& format = "mlir") const {
    return detail::checked(skerry_module_write(raw(), format.c_str()));
  }
  Result compile(const Options& options) const {
    return detail::checked(skerry_module_compile(raw(), detail::pointersTo(options).data()));
  }
  Result run(const std::vector<skerry_argument>& arguments, const Options& options) const {
    return skerry::run(Source::text(write("bytecode").output(), "<module>"), arguments, options);
  }

  Type integerType(unsigned bits) const { return {owner, skerry_type_integer(raw(), bits)}; }
  Type floatType(const std::string& name) const { return {owner, skerry_type_float(raw(), name.c_str())}; }
  Type pointerType(unsigned addressSpace = 0) const { return {owner, skerry_type_pointer(raw(), addressSpace)}; }
  Type structType(const std::vector<Type>& fields) const {
    return {owner, skerry_type_struct(raw(), detail::rawOf(fields).data(), fields.size())};
  }
  Type functionType(const std::vector<Type>& parameters, const std::optional<Type>& result = std::nullopt) const {
    return {owner, skerry_type_function(raw(), result ? &result->raw : nullptr, detail::rawOf(parameters).data(),
                                        parameters.size())};
  }

  /// Any attribute or type, from its text.
  Attr parseAttr(const std::string& text) const { return {owner, skerry_attr_parse(raw(), text.c_str())}; }
  Attr unit() const { return {owner, skerry_attr_unit(raw())}; }
  Attr string(std::string_view text) const { return {owner, skerry_attr_string(raw(), text.data(), text.size())}; }
  Attr array(const std::vector<Attr>& elements) const {
    return {owner, skerry_attr_array(raw(), detail::rawOf(elements).data(), elements.size())};
  }
  Attr integers(const std::vector<int32_t>& values) const {
    return {owner, skerry_attr_integers(raw(), values.data(), values.size())};
  }
  Attr location(const std::string& file, unsigned line, unsigned column = 1) const {
    return {owner, skerry_attr_location(raw(), file.c_str(), line, column)};
  }

  skerry_module* raw() const { return owner.get(); }

private:
  detail::Owner owner;
};

} // namespace v1
} // namespace skerry
