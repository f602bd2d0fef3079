// Every row lists the attributes that MLIR's op has, and agrees on their defaults and on which are required. Bytecode
// stores them by position, so any difference garbles them. Each op goes to mlir-opt as text, unverified, and comes
// back as bytecode.
#include "bytecode/bytecode.h"
#include "ir/builder.h"
#include "ir/generic_form.h"
#include "ir/walk.h"
#include "text/print.h"

#include <gtest/gtest.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

namespace skerry {
namespace {

using Form = AttrShape::Form;

/// For the shapes that are not numbers.
constexpr std::string_view samples = R"([
  1 : i32, unit, "text", @name, !llvm.func<void ()>, () -> (), f6E2M3FN, f4E2M1FN, f8E4M3FN, f8E8M0FNU, [], {},
  dense<1> : vector<1xi32>, #llvm.di_local_variable<scope = #llvm.di_subprogram<name = "f">>,
  #llvm.di_label<scope = #llvm.di_subprogram<name = "f">>, #llvm.alias_scope<id = "s", domain = <id = "d">>,
  #llvm.blocktag<id = 1>, #llvm.blockaddress<function = @f, tag = <id = 1>>, #llvm.constant_range<i32, 0, 8>,
  #nvvm.shape<m = 1, n = 1, k = 1>, #nvvm.ld_st_matrix_shape<m = 8, n = 8>, [#gpu.object<#nvvm.target, "">]
])";

class Properties : public testing::Test {
protected:
  Attr sampleOf(const AttrShape& shape) {
    if (shape.form == Form::DenseArray) return denseArrayAttr(context, shape.type(context), {});
    if (shape.form == Form::Float) return floatAttr(context, shape.type(context), APFloat(1.0));
    if (shape.form == Form::Enum) {
      // The first case is usually the default, and the last may be Skerry's own.
      const std::span<const EnumCase> cases = shape.enumDef->cases;
      for (size_t i = 1; i <= cases.size(); ++i)
        if (const Attr value = enumAttr(context, shape, cases[i % cases.size()].value); shape.matches(context, value))
          return value;
    }
    if (shape.type) return integerAttr(context, shape.type(context), 1);
    for (const Attr candidate : candidates.children())
      if (shape.matches(context, candidate)) return candidate;
    return {};
  }

  void addOp(Builder& builder, Opcode opcode, Value operand, bool withOptional) {
    const OpDef& def = opDef(opcode);
    OpState state = builder.state(opcode);
    for (unsigned i = 0; i < def.attrs.size(); ++i) {
      const bool isRequired = def.attrs[i].presence == Presence::Required;
      const Attr value = isRequired || withOptional ? sampleOf(*def.attrs[i].shape) : Attr();
      ASSERT_TRUE(value || !isRequired) << "add a sample for " << def.attrs[i].shape->description;
      state.attrs.set(i, value);
    }
    for (const ValueField& group : def.operands) {
      state.groupSizes.push_back(group.arity == Arity::One);
      state.operands.append(state.groupSizes.back(), operand);
    }
    for (const SuccessorField& field : def.successors)
      if (!field.variadic) state.addSuccessor(builder.block);
    builder.add(state);
  }

  Module everyOp(bool withOptional) {
    Module module = createModule(context);
    const RegionRef region = module.root().region();
    const Block block = region.body->addBlock(region.id);
    const Value operand = region.body->addArgument(block, types::i32, {});
    Builder builder(*region.body, block);
    // Only mlir-translate knows vcix. Of spirv MLIR has a part, which tests/spirv/every-op.test compares.
    for (const Opcode opcode : allOpcodes())
      if (!opDef(opcode).has(Internal) && dialectOf(opcode) != Dialect::vcix && dialectOf(opcode) != Dialect::spirv)
        addOp(builder, opcode, operand, withOptional);
    return module;
  }

  Module throughMlir(const Module& module) {
    llvm::SmallString<128> path;
    EXPECT_FALSE(llvm::sys::fs::createTemporaryFile("properties", "mlir", path));
    const std::string input(path), output = input + "bc";
    const llvm::FileRemover inputRemover(input), outputRemover(output);
    {
      std::error_code error;
      llvm::raw_fd_ostream out(input, error);
      print(module.root(), out, {.generic = true});
    }
    const llvm::StringRef arguments[] = {mlirOpt,           input, "--mlir-very-unsafe-disable-verifier-on-parsing",
                                         "--emit-bytecode", "-o",  output};
    EXPECT_EQ(llvm::sys::ExecuteAndWait(mlirOpt, arguments), 0);
    return readBytecode(context, Source::read(output));
  }

  static std::vector<std::string> describe(const Module& module) {
    std::vector<std::string> lines;
    walk(module.root(), [&](OpRef op) {
      std::string& line = lines.emplace_back(op.name());
      for (const NamedAttr& property : genericProperties(op))
        line += format(" {}={}", property.name.bytes(), property.value);
    });
    return lines;
  }

  void check(bool withOptional) {
    if (!llvm::sys::fs::can_execute(mlirOpt)) GTEST_SKIP() << "there is no " << mlirOpt;
    const Module sent = everyOp(withOptional);
    const std::vector<std::string> wanted = describe(sent), got = describe(throughMlir(sent));
    ASSERT_EQ(got.size(), wanted.size());
    for (size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], wanted[i]);
  }

  Context context;
  const Attr candidates = parseAttribute(context, samples);
  const char* const folder = std::getenv("LLVM_BIN");
  const std::string mlirOpt = format("{}/mlir-opt", folder ? folder : "/usr/lib/llvm-22/bin");
};

TEST_F(Properties, RequiredOnly) { check(false); }
TEST_F(Properties, All) { check(true); }

} // namespace
} // namespace skerry
