# Nothing here uses LLVM: machines that have a GPU seldom have it.

add_library(cuda2ir-core STATIC
  Core/Baseline.cpp
  Core/Bundle.cpp
  Core/BundleFolder.cpp
  Core/CheckReport.cpp
  Core/Chart.cpp
  Core/CiReports.cpp
  Core/Compare.cpp
  Core/DeferredStop.cpp
  Core/Diagnostic.cpp
  Core/DiagnosticJson.cpp
  Core/Files.cpp
  Core/InputFiles.cpp
  Core/Inputs.cpp
  Core/Inquiry.cpp
  Core/Judge.cpp
  Core/Limits.cpp
  Core/Manifest.cpp
  Core/Npy.cpp
  Core/Process.cpp
  Core/Report.cpp
  Core/Rules.cpp
  Core/Scalar.cpp
  Core/Selector.cpp
  Core/Text.cpp
  Core/Tuning.cpp
  Core/Unfuse.cpp
  Core/TuningReport.cpp)
set_source_files_properties(Core/CiReports.cpp PROPERTIES
  COMPILE_DEFINITIONS CUDA2IR_VERSION="${PROJECT_VERSION}")
set_target_properties(cuda2ir-core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cuda2ir-core PUBLIC nlohmann_json::nlohmann_json)

add_library(cuda2ir-gpu STATIC
  Gpu/CudaDriver.cpp
  Gpu/Launcher.cpp
  Gpu/Runner.cpp
  Gpu/Scrubber.cpp
  Gpu/Stopwatch.cpp
  Gpu/Worker.cpp)
target_link_libraries(cuda2ir-gpu
  PUBLIC cuda2ir-core
  PRIVATE cuda2ir-cuda-headers Threads::Threads ${CMAKE_DL_LIBS})

add_executable(cuda2ir-run Gpu/RunMain.cpp)
target_compile_definitions(cuda2ir-run PRIVATE CUDA2IR_RUN_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuda2ir-run PRIVATE cuda2ir-gpu CLI11::CLI11)
# It is copied to other machines, whose C++ library may be older. Unused parts
# of ours would ask for the newest glibc, so drop them.
target_link_options(cuda2ir-run PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)

add_subdirectory(Gpu/Program)
