// y[i] = a * x[i] + y[i], with one thread for each element.
llvm.func @saxpy(%a: f32, %x: !llvm.ptr, %y: !llvm.ptr, %n: i32) attributes {nvvm.kernel} {
  %thread = nvvm.read.ptx.sreg.tid.x : i32
  %group = nvvm.read.ptx.sreg.ctaid.x : i32
  %size = nvvm.read.ptx.sreg.ntid.x : i32
  %first = llvm.mul %group, %size : i32
  %i = llvm.add %first, %thread : i32
  %inside = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %inside, ^work, ^done
^work:
  %xi = llvm.getelementptr inbounds %x[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %yi = llvm.getelementptr inbounds %y[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %xv = llvm.load %xi : !llvm.ptr -> f32
  %yv = llvm.load %yi : !llvm.ptr -> f32
  %sum = llvm.intr.fma(%a, %xv, %yv) : (f32, f32, f32) -> f32
  llvm.store %sum, %yi : f32, !llvm.ptr
  llvm.br ^done
^done:
  llvm.return
}
