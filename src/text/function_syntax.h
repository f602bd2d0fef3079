// The syntax that functions and calls share, whatever their dialect.
#pragma once

#include "text/parser.h"
#include "text/printer.h"

namespace skerry {

struct Signature {
  SmallVector<EntryArgument, 8> arguments;
  SmallVector<Type, 8> inputs;
  SmallVector<Type, 1> results;
  bool isVariadic = false;
};

/// `(%a: i32 {attrs}, ...) -> (i32 {attrs})`, with names for all arguments or for none. It sets the op's `arg_attrs`
/// and `res_attrs`; the function's type is the caller's to make.
Signature parseSignature(OpParser& parser, bool allowVariadic);
/// The region, if a brace follows.
void parseFunctionBody(OpParser& parser, const Signature& signature);
/// `(i32 {attrs}) -> (i32 {attrs})`, which has no names and needs its arrow. It also sets `arg_attrs` and `res_attrs`.
Signature parseCallSignature(OpParser& parser);

void printSignature(OpPrinter& printer, OpRef function, ArrayRef<Type> inputs, ArrayRef<Type> results,
                    bool isVariadic = false);
/// A space and the region, unless it is empty.
void printFunctionBody(OpPrinter& printer, OpRef function);
void printCallSignature(OpPrinter& printer, OpRef call, ArrayRef<Type> inputs, ArrayRef<Type> results);

} // namespace skerry
