add_library(cuda2ir-passes STATIC
  Calls.cpp
  DefineConversions.cpp
  Geometry.cpp
  LowerAtomics.cpp
  LowerBuiltinVariables.cpp
  LowerBuiltins.cpp
  LowerRuntime.cpp
  LowerTextures.cpp
  OrderInlinePtx.cpp
  Passes.cpp
  SeparateFloatBits.cpp)
target_link_libraries(cuda2ir-passes PUBLIC cuda2ir-launch)
target_precompile_headers(cuda2ir-passes PRIVATE
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
