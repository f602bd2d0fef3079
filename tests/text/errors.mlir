// RUN: skerry opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{the value %missing is not defined}}
"x.use"(%missing) : (i32) -> ()

// -----

// expected-note @+1 {{first defined here}}
%0 = "x.make"() : () -> i32
// expected-error @+1 {{%0 is defined twice}}
%0 = "x.make"() : () -> i32

// -----

// Leading zeros make another name.
%1 = "x.make"() : () -> i32
// expected-error @+1 {{the value %01 is not defined}}
"x.use"(%01) : (i32) -> ()

// -----

// expected-note @+1 {{used here}}
"x.use"(%later) : (i32) -> ()
// expected-error @+1 {{%later is defined as f32, but was used as i32}}
%later = "x.make"() : () -> f32

// -----

%outer = "x.make"() : () -> i32
module {
  // expected-error @+1 {{isolated from above}}
  "x.use"(%outer) : (i32) -> ()
}

// -----

%pair:2 = "x.make"() : () -> (i1, i1)
// expected-error @+1 {{%pair has no result #2}}
"x.use"(%pair#2) : (i1) -> ()

// -----

"x.region"() ({
^inner:
  "x.region"() ({
    // expected-error @+1 {{the block ^inner is not defined in this region}}
    "x.jump"()[^inner] : () -> ()
  }) : () -> ()
}) : () -> ()

// -----

// What is missing is reported where it should have been, not at the next token.
// expected-error @+1 {{expected ':'}}
"x.op"() // A comment.

"x.next"() : () -> ()

// -----

// expected-error @+1 {{the integer does not fit in si8}}
#large = 128 : si8

// -----

// expected-error @+1 {{add a point}}
#whole = 1 : f32

// -----

// A type that was read inside a named struct is not remembered for outside it.
!list = !llvm.struct<"list", (!llvm.struct<"list">)>
// expected-error @+1 {{only inside itself}}
!bare = !llvm.struct<"list">

// -----

// expected-error @+1 {{there is no attribute 'llvm.nothing'}}
#unknown = #llvm.nothing<1>

// -----

// expected-error @+1 {{needs the generic form}}
scf.yield

// -----

// expected-error @+1 {{the alias #never is not defined}}
"x.op"() : () -> () loc(#never)
