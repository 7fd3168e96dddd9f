add_library(cuda2ir-options STATIC
  Options/Architecture.cpp
  Options/CompileDatabase.cpp
  Options/FlagTable.cpp
  Options/Flags.cpp
  Options/Toolkit.cpp)
target_link_libraries(cuda2ir-options PUBLIC cuda2ir-core cuda2ir-llvm)
target_compile_definitions(cuda2ir-options PRIVATE CUDA2IR_BUILD_TOOLKIT="${CUDA2IR_TOOLKIT}")

add_library(cuda2ir-launch STATIC
  Launch/Checks.cpp
  Launch/KernelFacts.cpp
  Launch/LaunchSite.cpp
  Launch/Metadata.cpp
  Launch/Variables.cpp)
target_link_libraries(cuda2ir-launch PUBLIC cuda2ir-core cuda2ir-llvm)

add_subdirectory(Frontend)
add_subdirectory(Validate)

add_library(cuda2ir-passes STATIC
  Passes/Calls.cpp
  Passes/DefineConversions.cpp
  Passes/Geometry.cpp
  Passes/LowerAtomics.cpp
  Passes/LowerBuiltinVariables.cpp
  Passes/LowerBuiltins.cpp
  Passes/LowerRuntime.cpp
  Passes/LowerTextures.cpp
  Passes/OrderInlinePtx.cpp
  Passes/Passes.cpp
  Passes/SeparateFloatBits.cpp)
target_link_libraries(cuda2ir-passes PUBLIC cuda2ir-launch)
target_precompile_headers(cuda2ir-passes PRIVATE
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)

add_library(cuda2ir-backend STATIC
  Backend/Emit.cpp
  Backend/Finish.cpp
  Backend/FloatModes.cpp
  Backend/Libdevice.cpp
  Backend/Link.cpp
  Backend/Machine.cpp
  Backend/Pipeline.cpp
  Backend/Ptxas.cpp
  Backend/Read.cpp
  Backend/Specialize.cpp)
target_link_libraries(cuda2ir-backend PUBLIC cuda2ir-options cuda2ir-passes)
target_precompile_headers(cuda2ir-backend REUSE_FROM cuda2ir-passes)

add_subdirectory(Emulator)

add_library(cuda2ir-driver STATIC
  Driver/Check.cpp
  Driver/Doctor.cpp
  Driver/Examine.cpp
  Driver/Inspect.cpp
  Driver/InspectJson.cpp
  Driver/InspectText.cpp
  Driver/Occupancy.cpp
  Driver/Jobs.cpp
  Driver/Outputs.cpp
  Driver/Program.cpp
  Driver/Translate.cpp
  Driver/Tune.cpp
  Driver/Validate.cpp)
target_link_libraries(cuda2ir-driver PUBLIC
  cuda2ir-frontend cuda2ir-emulator cuda2ir-validate cuda2ir-gpu cuda2ir-program)
target_link_libraries(cuda2ir-driver PRIVATE cuda2ir-cuda-headers)
target_compile_definitions(cuda2ir-driver PUBLIC CUDA2IR_VERSION="${PROJECT_VERSION}")
