add_library(cuda2ir-passes STATIC
  AddressSpaces.cpp
  Calls.cpp
  DefineConversions.cpp
  DefineShifts.cpp
  DropAssumptions.cpp
  ExpandCopies.cpp
  ForwardParameters.cpp
  Geometry.cpp
  HideUndefined.cpp
  InferGlobalPointers.cpp
  KeepVectors.cpp
  LocalizeSharedTables.cpp
  LowerAtomics.cpp
  LowerBuiltinVariables.cpp
  LowerBuiltins.cpp
  LowerRuntime.cpp
  LowerTextures.cpp
  MarkReadOnlyLoads.cpp
  OrderInlinePtx.cpp
  PackHalves.cpp
  Passes.cpp
  PlaceAtomics.cpp
  PlaceParameters.cpp
  RestoreOffsets.cpp
  SelectElements.cpp
  SeparateFloatBits.cpp
  WidenSaturation.cpp)
target_link_libraries(cuda2ir-passes PUBLIC cuda2ir-launch)
target_precompile_headers(cuda2ir-passes PRIVATE
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
