// The builtin ops' verifiers, and those that other dialects' containers and functions share.
#include "dialects/builtin/functions.h"
#include "dialects/builtin/ops.hooks.h"
#include "dialects/dlti/attributes.ops.h"

namespace skerry::builtin {

void verifyNoRegionArguments(OpRef op) {
  const RegionRef region = op.region();
  if (!region.empty() && !region.body->arguments(region.entry()).empty()) fail(op, "takes no arguments in its region");
}

void verifyModule(OpRef op) {
  Attr layoutName;
  for (const auto [name, value] : entries(op.discardableAttrs())) {
    if (name.bytes().find('.') == std::string_view::npos)
      fail(op, "has the attribute {}, whose name lacks a dialect prefix", name);
    if (!value.is(dlti::Spec)) continue;
    // MLIR goes on after saying so, too.
    if (layoutName)
      warn(op.context(), op.location(), format("the module has two data layouts, {} and {}", layoutName, name));
    layoutName = name;
  }
}

void verifyConversionCast(OpRef op) {
  if (op.resultCount() == 0) fail(op, "needs at least one result");
}

void verifyFunctionSignature(OpRef function, ArrayRef<Type> inputs, size_t resultCount) {
  const auto verifyCount = [&](Common which, size_t count, std::string_view what) {
    if (const Attr dictionaries = function.attr(which); dictionaries && dictionaries.children().size() != count)
      fail(function, "has attributes for {} {}, but its type has {}", dictionaries.children().size(), what, count);
  };
  verifyCount(Common::ArgAttrs, inputs.size(), "arguments");
  verifyCount(Common::ResultAttrs, resultCount, "results");

  const RegionRef region = function.region();
  if (region.empty()) return;
  const ArrayRef<Value> arguments = region.body->arguments(region.entry());
  if (arguments.size() != inputs.size())
    fail(function, "takes {} arguments, but its entry block has {}", inputs.size(), arguments.size());
  for (size_t i = 0; i < inputs.size(); ++i)
    if (const Type type = region.body->type(arguments[i]); type != inputs[i])
      fail(function, "takes {} as argument {}, but its entry block has {}", inputs[i], i, type);
}

} // namespace skerry::builtin
