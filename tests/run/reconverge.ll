; Lanes leave the loop at different times, and a ballot after it sees them all again; one inside sees those left.
; RUN: skerry run %s --block 64 out:%t.inside.npy:u64:64 out:%t.after.npy:u64:64
; RUN: %npy is %t.inside.npy "[uint64(2**64 - 2**i) for i in range(64)]"
; RUN: %npy is %t.after.npy "full(64, 2**64 - 1, uint64)"

define amdgpu_kernel void @ballots(ptr addrspace(1) %inside, ptr addrspace(1) %after) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
done:
  %all = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %a = getelementptr i64, ptr addrspace(1) %inside, i32 %lane
  %b = getelementptr i64, ptr addrspace(1) %after, i32 %lane
  store i64 %left, ptr addrspace(1) %a
  store i64 %all, ptr addrspace(1) %b
  ret void
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %even ], [ %next, %odd ]
  %left = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  %next = add i32 %i, 1
  %last = icmp eq i32 %i, %lane
  br i1 %last, label %done, label %split
split:
  %isOdd = trunc i32 %lane to i1
  br i1 %isOdd, label %odd, label %even
even:
  br label %loop
odd:
  br label %loop
}
