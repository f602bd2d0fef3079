; Scalar, recursive and vector code. `answer` is fibonacci(10) + (1 + 4 + ... + 64) - 200 = 55 + 204 - 200 = 59.
@numbers = global [8 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8]
@depth = global i32 10
@offset = global double 200.0

define internal i32 @fibonacci(i32 %n) {
  %small = icmp slt i32 %n, 2
  br i1 %small, label %done, label %recurse
done:
  ret i32 %n
recurse:
  %less1 = sub i32 %n, 1
  %less2 = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %less1)
  %b = call i32 @fibonacci(i32 %less2)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @answer() {
  %depth = load i32, ptr @depth
  %fibonacci = call i32 @fibonacci(i32 %depth)
  %numbers = load <8 x i32>, ptr @numbers, align 4
  %squares = mul <8 x i32> %numbers, %numbers
  %total = call i32 @llvm.vector.reduce.add.v8i32(<8 x i32> %squares)
  %offset = load double, ptr @offset
  %whole = fptosi double %offset to i32
  %sum = add i32 %fibonacci, %total
  %answer = sub i32 %sum, %whole
  ret i32 %answer
}
