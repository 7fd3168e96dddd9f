target triple = "nvptx64-nvidia-cuda"

%four = type { i32, i32, i32, i32 }

@tile = internal addrspace(3) global [128 x i32] undef, align 16
@barrier = internal addrspace(3) global i64 undef, align 8

define ptx_kernel void @product(ptr %in, ptr %out) {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %lane, 0
  br i1 %first, label %init, label %copy
init:
  call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) @barrier, i32 32)
  br label %copy
copy:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %row = getelementptr %four, ptr addrspace(3) @tile, i32 %lane
  %own = getelementptr %four, ptr %in, i32 %lane
  %from = addrspacecast ptr %own to ptr addrspace(1)
  call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %row, ptr addrspace(1) %from)
  call void @llvm.nvvm.cp.async.mbarrier.arrive.shared(ptr addrspace(3) @barrier)
  %state = call i64 @llvm.nvvm.mbarrier.arrive.scope.cta.space.cta(ptr addrspace(3) @barrier, i32 1)
  br label %wait
wait:
  %done = call i1 @llvm.nvvm.mbarrier.test.wait.shared(ptr addrspace(3) @barrier, i64 %state)
  br i1 %done, label %multiply, label %wait
multiply:
  %a = call { i32, i32, i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x4.trans.b16.p3(ptr addrspace(3) %row)
  %a0 = extractvalue { i32, i32, i32, i32 } %a, 0
  %a1 = extractvalue { i32, i32, i32, i32 } %a, 1
  %a2 = extractvalue { i32, i32, i32, i32 } %a, 2
  %a3 = extractvalue { i32, i32, i32, i32 } %a, 3
  %d = call { i32, i32, i32, i32 } @llvm.nvvm.mma.m16n8k32.row.col.s8.u8(i32 %a0, i32 %a1, i32 %a2, i32 %a3, i32 %a1, i32 %a0, i32 1, i32 2, i32 3, i32 4)
  %to = getelementptr %four, ptr %out, i32 %lane
  store { i32, i32, i32, i32 } %d, ptr %to
  ret void
}
