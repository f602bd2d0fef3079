// REQUIRES: mlir
// DEFINE: %{passes} = --rocdl-attach-target='module=^a' --rocdl-attach-target='module=b' --rocdl-attach-target='module=b' \
// DEFINE:   --rocdl-attach-target='chip=gfx942 abi=500 O=1 features=+xnack l=a.bc,b.bc triple=amdgcn' \
// DEFINE:   --rocdl-attach-target='fast daz finite-only unsafe-math wave64=false correct-sqrt=false'
// RUN: mlir-opt %s %{passes} -o %t.theirs
// RUN: skerry opt %s %{passes} | diff %t.theirs -

gpu.module @a {}
gpu.module @b [#rocdl.target<chip = "gfx90a", flags = {}, link = []>] {}
