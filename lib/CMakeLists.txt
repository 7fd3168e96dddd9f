add_library(cuda2ir-options STATIC
  Options/Architecture.cpp
  Options/ArchitectureFlags.cpp
  Options/CompileDatabase.cpp
  Options/FlagTable.cpp
  Options/Flags.cpp
  Options/HostFlags.cpp
  Options/NvccFlags.cpp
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
add_subdirectory(Passes)
add_subdirectory(Passes/Loops)
add_subdirectory(Passes/Tuning)
add_subdirectory(Backend)
add_subdirectory(Emulator)

add_library(cuda2ir-driver STATIC
  Driver/Batch.cpp
  Driver/Check.cpp
  Driver/Doctor.cpp
  Driver/Examine.cpp
  Driver/FailedFiles.cpp
  Driver/Forks.cpp
  Driver/Inspect.cpp
  Driver/InspectJson.cpp
  Driver/InspectText.cpp
  Driver/Occupancy.cpp
  Driver/Jobs.cpp
  Driver/Outputs.cpp
  Driver/Program.cpp
  Driver/Reference.cpp
  Driver/Retry.cpp
  Driver/ScreenIr.cpp
  Driver/TimeTrace.cpp
  Driver/Translate.cpp
  Driver/Tune.cpp
  Driver/UnlinkableCode.cpp
  Driver/Validate.cpp)
target_link_libraries(cuda2ir-driver PUBLIC
  cuda2ir-frontend cuda2ir-emulator cuda2ir-validate cuda2ir-gpu cuda2ir-program)
target_link_libraries(cuda2ir-driver PRIVATE cuda2ir-cuda-headers)
target_compile_definitions(cuda2ir-driver PUBLIC CUDA2IR_VERSION="${PROJECT_VERSION}")
