// The functions that the toolkit declares and nvcc itself defines: barriers,
// warp operations, address spaces and clusters. Each becomes an NVVM intrinsic,
// or inline PTX where LLVM has none.
//
//   call i32 @__syncthreads_count(i32 %p)
//     ->   call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(0, %p != 0)

#include "Passes/Lowering/Calls.h"
#include "Passes/Passes.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace cuda2ir {
namespace {

/// Converts between a C function's types and an intrinsic's. The C function has
/// an `int` for each `i1`, and may hold an address in an integer.
Value *convert(IRBuilder<> &B, Value *V, Type *To) {
  if (V->getType() == To)
    return V;
  if (To->isIntegerTy(1))
    return B.CreateIsNotNull(V);
  if (To->isPointerTy())
    return B.CreateAddrSpaceCast(V, To);
  return B.CreateZExtOrTrunc(V, To);
}

/// The intrinsic takes the call's arguments, after a barrier's number if asked.
CallLowering intrinsic(Intrinsic::ID ID, bool OnBarrierZero = false) {
  return [=](IRBuilder<> &B, CallInst &Call) -> Value * {
    SmallVector<Type *, 1> Overload(Intrinsic::isOverloaded(ID),
                                    Call.getType());
    Function *Callee =
        Intrinsic::getOrInsertDeclaration(Call.getModule(), ID, Overload);
    SmallVector<Value *> Arguments(OnBarrierZero, B.getInt32(0));
    for (Value *Argument : Call.args())
      Arguments.push_back(
          convert(B, Argument, Callee->getArg(Arguments.size())->getType()));
    Value *Result = B.CreateCall(Callee, Arguments);
    return Call.getType()->isVoidTy() ? nullptr
                                      : convert(B, Result, Call.getType());
  };
}

CallLowering ptx(std::string Text, PtxEffects Effects) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    SmallVector<Type *, 1> Results(!Call.getType()->isVoidTy(), Call.getType());
    return createPtx(B, Text, Results, SmallVector<Value *>(Call.args()),
                     Effects);
  };
}

/// The toolkit passes the mask first, and the instruction takes it last.
CallLowering reduce(Intrinsic::ID ID) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    return B.CreateIntrinsic(ID,
                             {Call.getArgOperand(1), Call.getArgOperand(0)});
  };
}

CallLowering matchAll(Intrinsic::ID ID) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    Value *Both =
        B.CreateIntrinsic(ID, {Call.getArgOperand(0), Call.getArgOperand(1)});
    B.CreateStore(B.CreateZExt(B.CreateExtractValue(Both, 1), B.getInt32Ty()),
                  Call.getArgOperand(2));
    return B.CreateExtractValue(Both, 0);
  };
}

CallLowering storeRegisters(std::array<Intrinsic::ID, 3> Registers) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    for (auto [Register, Out] : zip(Registers, Call.args()))
      B.CreateStore(B.CreateIntrinsic(Register, {}), Out);
    return nullptr;
  };
}

CallLowering toSpace(unsigned Space) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    return B.CreatePtrToInt(
        B.CreateAddrSpaceCast(Call.getArgOperand(0), B.getPtrTy(Space)),
        Call.getType());
  };
}

CallLowering fromSpace(unsigned Space) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    return B.CreateAddrSpaceCast(
        B.CreateIntToPtr(Call.getArgOperand(0), B.getPtrTy(Space)),
        Call.getType());
  };
}

/// `__prof_trigger`. PTX needs the event's number as a constant.
Value *profilerTrigger(IRBuilder<> &B, CallInst &Call) {
  Value *Mask = B.CreateShl(B.getInt32(1), Call.getArgOperand(0));
  if (auto *Constant = dyn_cast<ConstantInt>(Mask))
    return createPtx(B, "pmevent.mask " + Twine(Constant->getZExtValue()) + ";",
                     {}, {}, PtxEffects::Volatile);
  B.getContext().emitError(&Call, "__prof_trigger needs a constant argument");
  return nullptr;
}

/// `__fadd2_rn_impl` and its kin work on both halves of a float2 at once.
CallLowering packedFloat(StringRef Name) {
  if (!Name.consume_front("__f") || !Name.consume_back("_impl"))
    return nullptr;
  auto [Operation, Rounding] = Name.split("2_");
  if (!is_contained<StringRef>({"add", "mul", "fma"}, Operation))
    return nullptr;
  std::string Instruction = Operation.str() + "." +
                            (Rounding == "rd"   ? "rm"
                             : Rounding == "ru" ? "rp"
                                                : Rounding.str());
  return [=](IRBuilder<> &B, CallInst &Call) {
    bool Flushes = Call.getModule()->getModuleFlag("nvvm-reflect-ftz") &&
                   mdconst::extract<ConstantInt>(
                       Call.getModule()->getModuleFlag("nvvm-reflect-ftz"))
                       ->isOne();
    std::string Text = Instruction + (Flushes ? ".ftz" : "") + ".f32x2 $0";
    SmallVector<Value *> Pairs;
    for (Value *ByValue : Call.args()) {
      Pairs.push_back(B.CreateLoad(B.getInt64Ty(), ByValue));
      Text += ", $" + std::to_string(Pairs.size());
    }
    Value *Out = createEntryAlloca(*Call.getFunction(), B.getInt64Ty(), "pair");
    B.CreateStore(
        createPtx(B, Text + ";", B.getInt64Ty(), Pairs, PtxEffects::None), Out);
    return B.CreateLoad(Call.getType(), Out);
  };
}

/// `__nv_ldg_f_impl` returns a float, and `__nv_ldg_us4_impl` stores four
/// unsigned shorts through its second argument.
CallLowering readOnlyLoad(StringRef Name) {
  if (!Name.consume_front("__nv_ldg_") || !Name.consume_back("_impl"))
    return nullptr;
  unsigned Count = Name.consume_back("2") ? 2 : Name.consume_back("4") ? 4 : 1;
  bool IsFloat = Name == "f" || Name == "d";
  Name.consume_front("u");
  unsigned Bits = StringSwitch<unsigned>(Name)
                      .Cases({"c", "sc"}, 8)
                      .Case("s", 16)
                      .Cases({"i", "f"}, 32)
                      .Cases({"l", "ll", "d"}, 64)
                      .Default(0);
  if (!Bits)
    return nullptr;
  std::string Element = (IsFloat ? "f" : "u") + std::to_string(Bits);
  std::string Text =
      "ld.global.nc." + (Count == 1 ? Element + " $0, [$1];"
                         : Count == 2
                             ? "v2." + Element + " {$0, $1}, [$2];"
                             : "v4." + Element + " {$0, $1, $2, $3}, [$4];");
  return [=](IRBuilder<> &B, CallInst &Call) -> Value * {
    Type *Part = !IsFloat     ? B.getIntNTy(Bits)
                 : Bits == 32 ? B.getFloatTy()
                              : B.getDoubleTy();
    SmallVector<Type *, 4> Registers(Count, Bits < 32 ? B.getInt32Ty() : Part);
    Value *Loaded =
        createPtx(B, Text, Registers, Call.getArgOperand(0), PtxEffects::None);
    if (Count == 1)
      return B.CreateTrunc(Loaded, Part);
    for (unsigned I = 0; I < Count; ++I)
      B.CreateStore(B.CreateTrunc(B.CreateExtractValue(Loaded, I), Part),
                    B.CreateConstGEP1_32(Part, Call.getArgOperand(1), I));
    return nullptr;
  };
}

/// `sin` or `cos` of the first argument, which counts whole turns.
CallLowering ofTurns(std::string Name) {
  return [=](IRBuilder<> &B, CallInst &Call) {
    return createPtx(B, Name + ".approx.2pi.ftz.f32 $0, $1;", B.getFloatTy(),
                     Call.getArgOperand(0), PtxEffects::None);
  };
}

Value *sineAndCosineOfTurns(IRBuilder<> &B, CallInst &Call) {
  B.CreateStore(ofTurns("sin")(B, Call), Call.getArgOperand(1));
  B.CreateStore(ofTurns("cos")(B, Call), Call.getArgOperand(2));
  return nullptr;
}

StringMap<CallLowering> builtins() {
  using namespace Intrinsic;
  using enum PtxEffects;
#define XYZ(Register)                                                          \
  storeRegisters({nvvm_read_ptx_sreg_##Register##_x,                           \
                  nvvm_read_ptx_sreg_##Register##_y,                           \
                  nvvm_read_ptx_sreg_##Register##_z})
  return {
      {"__syncthreads", intrinsic(nvvm_barrier_cta_sync_aligned_all, true)},
      {"__syncthreads_count",
       intrinsic(nvvm_barrier_cta_red_popc_aligned_all, true)},
      {"__syncthreads_and",
       intrinsic(nvvm_barrier_cta_red_and_aligned_all, true)},
      {"__syncthreads_or",
       intrinsic(nvvm_barrier_cta_red_or_aligned_all, true)},
      {"__nvvm_barrier_sync", intrinsic(nvvm_barrier_cta_sync_all)},
      {"__nvvm_barrier_sync_cnt", intrinsic(nvvm_barrier_cta_sync_count)},
      {"__threadfence_block", intrinsic(nvvm_membar_cta)},
      {"__threadfence", intrinsic(nvvm_membar_gl)},
      {"__threadfence_system", intrinsic(nvvm_membar_sys)},

      {"__nvvm_bar_warp_sync", intrinsic(nvvm_bar_warp_sync)},
      {"__nvvm_vote_all_sync", intrinsic(nvvm_vote_all_sync)},
      {"__nvvm_vote_any_sync", intrinsic(nvvm_vote_any_sync)},
      {"__nvvm_vote_uni_sync", intrinsic(nvvm_vote_uni_sync)},
      {"__nvvm_vote_ballot_sync", intrinsic(nvvm_vote_ballot_sync)},
      {"__nvvm_shfl_idx_sync", intrinsic(nvvm_shfl_sync_idx_i32)},
      {"__nvvm_shfl_up_sync", intrinsic(nvvm_shfl_sync_up_i32)},
      {"__nvvm_shfl_down_sync", intrinsic(nvvm_shfl_sync_down_i32)},
      {"__nvvm_shfl_bfly_sync", intrinsic(nvvm_shfl_sync_bfly_i32)},
      {"__nvvm_fns", intrinsic(nvvm_fns)},
      {"__all", intrinsic(nvvm_vote_all)},
      {"__any", intrinsic(nvvm_vote_any)},
      {"__ballot", intrinsic(nvvm_vote_ballot)},
      {"__match32_any_sync", intrinsic(nvvm_match_any_sync_i32)},
      {"__match64_any_sync", intrinsic(nvvm_match_any_sync_i64)},
      {"__match32_all_sync", matchAll(nvvm_match_all_sync_i32p)},
      {"__match64_all_sync", matchAll(nvvm_match_all_sync_i64p)},
      {"__reduce_add_sync_signed_impl", reduce(nvvm_redux_sync_add)},
      {"__reduce_min_sync_signed_impl", reduce(nvvm_redux_sync_min)},
      {"__reduce_max_sync_signed_impl", reduce(nvvm_redux_sync_max)},
      {"__reduce_add_sync_unsigned_impl", reduce(nvvm_redux_sync_add)},
      {"__reduce_min_sync_unsigned_impl", reduce(nvvm_redux_sync_umin)},
      {"__reduce_max_sync_unsigned_impl", reduce(nvvm_redux_sync_umax)},
      {"__reduce_and_sync_unsigned_impl", reduce(nvvm_redux_sync_and)},
      {"__reduce_or_sync_unsigned_impl", reduce(nvvm_redux_sync_or)},
      {"__reduce_xor_sync_unsigned_impl", reduce(nvvm_redux_sync_xor)},

      {"__nv_isGlobal_impl", intrinsic(nvvm_isspacep_global)},
      {"__nv_isShared_impl", intrinsic(nvvm_isspacep_shared)},
      {"__nv_isConstant_impl", intrinsic(nvvm_isspacep_const)},
      {"__nv_isLocal_impl", intrinsic(nvvm_isspacep_local)},
      {"__nv_isGridConstant_impl",
       ptx("{ .reg .pred p; isspacep.param p, $1; selp.u32 $0, 1, 0, p; }",
           None)},
      {"__nv_cvta_generic_to_global_impl", toSpace(1)},
      {"__nv_cvta_generic_to_shared_impl", toSpace(3)},
      {"__nv_cvta_generic_to_constant_impl", toSpace(4)},
      {"__nv_cvta_generic_to_local_impl", toSpace(5)},
      {"__nv_cvta_global_to_generic_impl", fromSpace(1)},
      {"__nv_cvta_shared_to_generic_impl", fromSpace(3)},
      {"__nv_cvta_constant_to_generic_impl", fromSpace(4)},
      {"__nv_cvta_local_to_generic_impl", fromSpace(5)},
      {"__nvvm_get_smem_pointer", toSpace(3)},
      // An access property is only a hint to the cache.
      {"__nv_associate_access_property_impl",
       [](IRBuilder<> &, CallInst &Call) { return Call.getArgOperand(0); }},
      {"__nv_memcpy_async_shared_global_4_impl",
       intrinsic(nvvm_cp_async_ca_shared_global_4_s)},
      {"__nv_memcpy_async_shared_global_8_impl",
       intrinsic(nvvm_cp_async_ca_shared_global_8_s)},
      {"__nv_memcpy_async_shared_global_16_impl",
       intrinsic(nvvm_cp_async_cg_shared_global_16_s)},

      {"__nv_isClusterShared_impl", intrinsic(nvvm_isspacep_shared_cluster)},
      {"__nv_cluster_map_shared_rank_impl", intrinsic(nvvm_mapa)},
      {"__nv_cluster_query_shared_rank_impl", intrinsic(nvvm_getctarank)},
      {"__nv_clusterDimIsSpecifed_impl", intrinsic(nvvm_is_explicit_cluster)},
      {"__nv_clusterDim_impl", XYZ(cluster_nctaid)},
      {"__nv_clusterRelativeBlockIdx_impl", XYZ(cluster_ctaid)},
      {"__nv_clusterGridDimInClusters_impl", XYZ(nclusterid)},
      {"__nv_clusterIdx_impl", XYZ(clusterid)},
      {"__nv_clusterRelativeBlockRank_impl",
       intrinsic(nvvm_read_ptx_sreg_cluster_ctarank)},
      {"__nv_clusterSizeInBlocks_impl",
       intrinsic(nvvm_read_ptx_sreg_cluster_nctarank)},
      {"__nv_cluster_barrier_arrive_impl",
       intrinsic(nvvm_barrier_cluster_arrive)},
      {"__nv_cluster_barrier_arrive_relaxed_impl",
       intrinsic(nvvm_barrier_cluster_arrive_relaxed)},
      {"__nv_cluster_barrier_wait_impl", intrinsic(nvvm_barrier_cluster_wait)},
      {"__nv_threadfence_cluster_impl", intrinsic(nvvm_fence_sc_cluster)},

      // Up to CUDA 13.0 at least, the toolkit's headers have these as PTX.
      {"__nv_activemask_impl", intrinsic(nvvm_activemask)},
      {"__nv_cvta_generic_to_param_impl",
       ptx("cvta.to.param.u64 $0, $1;", None)},
      {"__nv_cvta_param_to_generic_impl", ptx("cvta.param.u64 $0, $1;", None)},
      {"__nv_fshl_wrap_impl", ptx("shf.l.wrap.b32 $0, $2, $1, $3;", None)},
      {"__nv_fshl_clamp_impl", ptx("shf.l.clamp.b32 $0, $2, $1, $3;", None)},
      {"__nv_fshr_wrap_impl", ptx("shf.r.wrap.b32 $0, $2, $1, $3;", None)},
      {"__nv_fshr_clamp_impl", ptx("shf.r.clamp.b32 $0, $2, $1, $3;", None)},
      {"__nv_idp4a_s_s_impl", ptx("dp4a.s32.s32 $0, $1, $2, $3;", None)},
      {"__nv_idp4a_u_u_impl", ptx("dp4a.u32.u32 $0, $1, $2, $3;", None)},
      {"__nv_idp2a_lo_s_s_impl", ptx("dp2a.lo.s32.s32 $0, $1, $2, $3;", None)},
      {"__nv_idp2a_lo_u_u_impl", ptx("dp2a.lo.u32.u32 $0, $1, $2, $3;", None)},
      {"__nv_idp2a_hi_s_s_impl", ptx("dp2a.hi.s32.s32 $0, $1, $2, $3;", None)},
      {"__nv_idp2a_hi_u_u_impl", ptx("dp2a.hi.u32.u32 $0, $1, $2, $3;", None)},

      {"__sin2pif", ofTurns("sin")},
      {"__cos2pif", ofTurns("cos")},
      {"__sincos2pif", sineAndCosineOfTurns},
      {"__nv_bswap16_impl", intrinsic(bswap)},
      {"__nv_bswap32_impl", intrinsic(bswap)},
      {"__nv_bswap64_impl", intrinsic(bswap)},
      {"clock", intrinsic(nvvm_read_ptx_sreg_clock64)},
      {"clock64", intrinsic(nvvm_read_ptx_sreg_clock64)},
      {"__pm0", ptx("mov.u32 $0, %pm0;", Volatile)},
      {"__pm1", ptx("mov.u32 $0, %pm1;", Volatile)},
      {"__pm2", ptx("mov.u32 $0, %pm2;", Volatile)},
      {"__pm3", ptx("mov.u32 $0, %pm3;", Volatile)},
      {"__prof_trigger", profilerTrigger},
      {"__trap", intrinsic(trap)},
      {"__brkpt", intrinsic(debugtrap)},
  };
#undef XYZ
}

} // namespace

bool lowerBuiltins(Module &M) {
  static const StringMap<CallLowering> Table = builtins();
  return lowerCalls(M, [](StringRef Name) {
    if (CallLowering Found = Table.lookup(Name))
      return Found;
    CallLowering Load = readOnlyLoad(Name);
    return Load ? Load : packedFloat(Name);
  });
}

} // namespace cuda2ir
