// Kernels for MLIR's GPU pipeline.
gpu.module @kernels {
  gpu.func @addBias(%x: memref<?x?xf32>, %bias: memref<?xf32>, %y: memref<?x?xf32>) kernel {
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %row = gpu.block_id y
    %column = gpu.global_id x
    %columns = memref.dim %x, %c1 : memref<?x?xf32>
    %inside = arith.cmpi ult, %column, %columns : index
    scf.if %inside {
      %v = memref.load %x[%row, %column] : memref<?x?xf32>
      %b = memref.load %bias[%column] : memref<?xf32>
      %sum = arith.addf %v, %b : f32
      %kept = arith.maximumf %sum, %zero : f32
      memref.store %kept, %y[%row, %column] : memref<?x?xf32>
    }
    gpu.return
  }

  gpu.func @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %i = gpu.global_id y
    %j = gpu.global_id x
    %depth = memref.dim %a, %c1 : memref<?x?xf32>
    scf.for %k = %c0 to %depth step %c1 {
      %x = memref.load %a[%i, %k] : memref<?x?xf32>
      %y = memref.load %b[%k, %j] : memref<?x?xf32>
      %old = memref.load %c[%i, %j] : memref<?x?xf32>
      %term = arith.mulf %x, %y : f32
      %new = arith.addf %old, %term : f32
      memref.store %new, %c[%i, %j] : memref<?x?xf32>
    }
    gpu.return
  }

  gpu.func @convolution(%in: memref<16x66x66xf32>, %filter: memref<16x3x3xf32>, %out: memref<64x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c16 = arith.constant 16 : index
    %zero = arith.constant 0.0 : f32
    %y = gpu.block_id x
    %x = gpu.thread_id x
    %total = scf.for %c = %c0 to %c16 step %c1 iter_args(%a = %zero) -> f32 {
      %plane = scf.for %dy = %c0 to %c3 step %c1 iter_args(%b = %a) -> f32 {
        %line = scf.for %dx = %c0 to %c3 step %c1 iter_args(%sum = %b) -> f32 {
          %row = arith.addi %y, %dy : index
          %column = arith.addi %x, %dx : index
          %v = memref.load %in[%c, %row, %column] : memref<16x66x66xf32>
          %w = memref.load %filter[%c, %dy, %dx] : memref<16x3x3xf32>
          %next = math.fma %v, %w, %sum : f32
          scf.yield %next : f32
        }
        scf.yield %line : f32
      }
      scf.yield %plane : f32
    }
    memref.store %total, %out[%y, %x] : memref<64x64xf32>
    gpu.return
  }

  gpu.func @rowSums(%in: memref<128x1024xf32>, %out: memref<128xf32>)
      workgroup(%partial: memref<128xf32, #gpu.address_space<workgroup>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    %c128 = arith.constant 128 : index
    %c1024 = arith.constant 1024 : index
    %zero = arith.constant 0.0 : f32
    %row = gpu.block_id x
    %own = gpu.thread_id x
    %sum = scf.for %i = %own to %c1024 step %c128 iter_args(%a = %zero) -> f32 {
      %v = memref.load %in[%row, %i] : memref<128x1024xf32>
      %next = arith.addf %a, %v : f32
      scf.yield %next : f32
    }
    memref.store %sum, %partial[%own] : memref<128xf32, #gpu.address_space<workgroup>>
    scf.while (%half = %c64) : (index) -> index {
      gpu.barrier
      %more = arith.cmpi ugt, %half, %c0 : index
      scf.condition(%more) %half : index
    } do {
    ^bb0(%half: index):
      %active = arith.cmpi ult, %own, %half : index
      scf.if %active {
        %other = arith.addi %own, %half : index
        %a = memref.load %partial[%own] : memref<128xf32, #gpu.address_space<workgroup>>
        %b = memref.load %partial[%other] : memref<128xf32, #gpu.address_space<workgroup>>
        %both = arith.addf %a, %b : f32
        memref.store %both, %partial[%own] : memref<128xf32, #gpu.address_space<workgroup>>
      }
      %next = arith.shrui %half, %c1 : index
      scf.yield %next : index
    }
    %total = memref.load %partial[%c0] : memref<128xf32, #gpu.address_space<workgroup>>
    memref.store %total, %out[%row] : memref<128xf32>
    gpu.return
  }

  gpu.func @permute(%in: memref<12x20x36xf16>, %out: memref<36x12x20xf16>) kernel {
    %c20 = arith.constant 20 : index
    %c36 = arith.constant 36 : index
    %flat = gpu.global_id x
    %k = arith.remsi %flat, %c36 : index
    %rest = arith.divsi %flat, %c36 : index
    %j = arith.remsi %rest, %c20 : index
    %i = arith.divsi %rest, %c20 : index
    %v = memref.load %in[%i, %j, %k] : memref<12x20x36xf16>
    memref.store %v, %out[%k, %i, %j] : memref<36x12x20xf16>
    gpu.return
  }

  gpu.func @scatter(%rows: memref<?xi32>, %in: memref<?x64xf32>, %out: memref<?x64xf32>) kernel {
    %c0 = arith.constant 0 : index
    %count = memref.dim %rows, %c0 : memref<?xi32>
    %first = gpu.block_id x
    %step = gpu.grid_dim x
    %column = gpu.thread_id x
    scf.for %i = %first to %count step %step {
      %number = memref.load %rows[%i] : memref<?xi32>
      %row = arith.index_cast %number : i32 to index
      %v = memref.load %in[%i, %column] : memref<?x64xf32>
      %t = math.tanh %v : f32
      %old = memref.atomic_rmw addf %t, %out[%row, %column] : (f32, memref<?x64xf32>) -> f32
    }
    gpu.return
  }

  gpu.func @collatz(%numbers: memref<?xi64>, %lengths: memref<?xi32>) kernel {
    %one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %three = arith.constant 3 : i64
    %none = arith.constant 0 : i32
    %step = arith.constant 1 : i32
    %i = gpu.global_id x
    %start = memref.load %numbers[%i] : memref<?xi64>
    %last:2 = scf.while (%n = %start, %length = %none) : (i64, i32) -> (i64, i32) {
      %more = arith.cmpi sgt, %n, %one : i64
      scf.condition(%more) %n, %length : i64, i32
    } do {
    ^bb0(%n: i64, %length: i32):
      %parity = arith.remsi %n, %two : i64
      %odd = arith.cmpi eq, %parity, %one : i64
      %next = scf.if %odd -> i64 {
        %tripled = arith.muli %n, %three : i64
        %up = arith.addi %tripled, %one : i64
        scf.yield %up : i64
      } else {
        %down = arith.divsi %n, %two : i64
        scf.yield %down : i64
      }
      %longer = arith.addi %length, %step : i32
      scf.yield %next, %longer : i64, i32
    }
    memref.store %last#1, %lengths[%i] : memref<?xi32>
    gpu.return
  }
}
