// What a syntax hook prints with: Printer writes types and attributes, and OpPrinter the parts of an op.
// A hook may be called more than once for the same thing, since aliases are found by a trial print.
#pragma once

#include "text/print.h"
#include "text/text_buffer.h"

#include <llvm/ADT/Sequence.h>

namespace skerry {

struct PrinterState;

class Printer {
public:
  explicit Printer(const PrintOptions& options);
  ~Printer();
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;

  /// Appends each part: text, a character, an integer, a type or attribute in full, or a range of those with commas.
  template <class... Parts>
  void operator()(const Parts&... parts) {
    (write(parts), ...);
  }
  template <class Range, class PrintElement>
  void commaSeparated(const Range& range, PrintElement&& printElement) {
    for (bool isFirst = true; const auto& element : range) {
      if (!std::exchange(isFirst, false)) write(", ");
      printElement(element);
    }
  }

  /// A literal without its `: type`; anything else in full.
  void withoutType(Attr attr);
  /// As an array's element: an i64 or an f64 leaves out its type.
  void withoutUsualType(Attr attr);
  /// As `$name` prints a field of this shape: less what the shape implies.
  void attribute(Attr attr, const AttrShape& shape);
  /// A dialect's attribute or type as its alias, or else from just after its mnemonic, unless that leaves nothing.
  void stripped(Attr node);
  /// The same, only from just after its mnemonic.
  void afterMnemonic(Attr node);
  /// A dense array as `[1, 2]`; the second without the brackets.
  void denseArray(Attr array);
  void denseArrayElements(Attr array);
  /// A case, quoted if it must be; or flags.
  void enumCase(const EnumDef& def, uint64_t value);
  /// Quoted and escaped.
  void string(std::string_view text);
  void keywordOrString(std::string_view text);
  /// `@name`.
  void symbolName(std::string_view name);
  /// `(a, b) -> c`; `resultTypes` is what follows the arrow.
  void functionType(ArrayRef<Type> inputs, ArrayRef<Type> results);
  void resultTypes(ArrayRef<Type> results);

  void write(char c) { out.append(c); }
  void write(std::string_view text) { out.append(text); }
  void write(std::signed_integral auto number) { out.appendSigned(number); }
  void write(std::unsigned_integral auto number) { out.appendUnsigned(number); }
  void write(Attr attr);
  void write(ArrayRef<Attr> attrs);
  void write(ArrayRef<Type> types) { write(asAttrs(types)); }

  /// The named nodes whose bodies are being printed, outermost first. Inside, refer to them by name alone.
  SmallVector<Attr, 4> openNodes;
  /// If set, gives a distinct attribute's number.
  function_ref<uint64_t(Attr)> numberDistinct;
  const PrintOptions options;
  TextBuffer out;

  /// Leaves out whatever is nested once `out` is longer than this. Without aliases, text can grow exponentially.
  void limitSize(size_t size) const;

  /// Aliases and caches, for src/text itself.
  PrinterState& state() const { return *ownState; }

private:
  std::unique_ptr<PrinterState> ownState;
};

struct RegionStyle {
  bool entryArguments = true; ///< False if the op's own syntax has shown them.
  bool terminators = true;
  bool emptyEntryLabel = false; ///< Show `^bb0:` for an entry block without ops.
};

/// Which of an op's fields its attribute dictionary leaves out, besides absent and native ones.
struct DictStyle {
  ArrayRef<unsigned> hidden = {};
  /// A field at its default is left out, unless it is one of these.
  ArrayRef<unsigned> keptAtDefault = {};
  ArrayRef<std::string_view> hiddenDiscardable = {};
  bool keyword = false; ///< ` attributes {…}`
};

/// Prints one op, from just after its name.
class OpPrinter : public Printer {
public:
  using Printer::Printer;
  using Printer::write;

  /// As Printer's; a part may also be a value or a range of values, or a block, which stand for their names.
  template <class... Parts>
  void operator()(const Parts&... parts) {
    (write(parts), ...);
  }
  void write(Value value);
  void write(ArrayRef<Value> values);
  void write(Block block);

  /// With commas.
  void typesOf(ArrayRef<Value> values);
  /// As `$name` prints it.
  void field(OpRef op, unsigned field);
  /// ` {…}`, or nothing if no attribute is left: `attrDict(op, {.hidden = {Field::callee}})`.
  void attrDict(OpRef op, const DictStyle& style = {});
  /// `^bb1(%a, %b : i32, i32)`
  void successor(OpRef op, const Successor& edge);
  /// `%arg0: i32 {attrs} loc(…)` for argument `index` of the region's entry block.
  void entryArgument(RegionRef region, unsigned index, Attr attrs = {});
  void region(RegionRef region, const RegionStyle& style = {});
  /// An op of one of this op's regions, in generic form, without its results.
  void genericOp(OpRef op);
  /// Ends the line, and indents the next as far as the op.
  void newline();
};

} // namespace skerry
