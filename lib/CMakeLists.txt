# Each folder is one library, and may use only the folders that its line names.

# These need no LLVM, so cuda2ir-run and the injected library can use them.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
cuda2ir_library(Support)
cuda2ir_library(Ptx)
cuda2ir_library(Target)
cuda2ir_library(Bundle USES Ptx Target)
cuda2ir_library(Report USES Bundle Target HEADERS_OF Kernel Tune)
cuda2ir_library(Validate USES Bundle Target HEADERS_OF Kernel)
cuda2ir_library(Tune USES Bundle Target Validate HEADERS_OF Kernel)
cuda2ir_library(Emulator/Execution USES Bundle HEADERS_OF Emulator)
cuda2ir_library(Emulator/Checks USES Execution Report HEADERS_OF Emulator)
unset(CMAKE_POSITION_INDEPENDENT_CODE)

target_link_libraries(cuda2ir-support PUBLIC nlohmann_json::nlohmann_json)
target_link_libraries(cuda2ir-target PRIVATE cuda2ir-cuda-headers)
target_include_directories(cuda2ir-validate SYSTEM PRIVATE ${CUDA2IR_TOML_HEADERS})
target_include_directories(cuda2ir-tune SYSTEM PRIVATE ${CUDA2IR_TOML_HEADERS})
target_compile_definitions(cuda2ir-target PRIVATE CUDA2IR_BUILD_TOOLKIT="${CUDA2IR_TOOLKIT}")
target_compile_definitions(cuda2ir-execution PRIVATE CUDA2IR_VERSION="${PROJECT_VERSION}")
target_compile_definitions(cuda2ir-report PRIVATE CUDA2IR_VERSION="${PROJECT_VERSION}")
cuda2ir_embed_files(cuda2ir-report pageFiles Report/Page.h Report/Page/*)
if(CUDA2IR_RUNTIME_ONLY)
  # Only the unit tests need these there.
  set_target_properties(cuda2ir-checks cuda2ir-execution cuda2ir-tune cuda2ir-validate
    PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

cuda2ir_library(Options LLVM USES Target)
cuda2ir_library(Kernel LLVM USES Ptx Target)
cuda2ir_library(Check LLVM USES Kernel Ptx Report Target)
cuda2ir_library(Frontend LLVM USES Kernel Options Ptx Target)
cuda2ir_library(Passes LLVM USES Kernel Ptx Target)
cuda2ir_library(Backend LLVM USES Kernel Options Passes Ptx Target)
cuda2ir_library(Emulator LLVM EXCLUDE Checks Execution
  USES Backend Bundle Checks Execution Kernel Passes Ptx Report Target Validate)
cuda2ir_library(Explain LLVM USES Backend Emulator Kernel Passes Ptx Report Target)
cuda2ir_library(Host LLVM USES Kernel Options Target)
cuda2ir_library(Driver LLVM
  USES Backend Bundle Check Emulator Explain Frontend Gpu Host Inject Kernel Options Passes Ptx Report Target Tune Validate)

target_compile_definitions(cuda2ir-driver PUBLIC CUDA2IR_VERSION="${PROJECT_VERSION}")

target_precompile_headers(cuda2ir-passes PRIVATE
  <llvm/IR/IRBuilder.h> <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h> <llvm/IR/PassManager.h>)
target_precompile_headers(cuda2ir-backend REUSE_FROM cuda2ir-passes)
target_precompile_headers(cuda2ir-emulator REUSE_FROM cuda2ir-passes)
target_precompile_headers(cuda2ir-explain REUSE_FROM cuda2ir-passes)
target_precompile_headers(cuda2ir-frontend PRIVATE Frontend/ClangHeaders.h)
set_source_files_properties(Frontend/Cache/Store.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(Frontend/Internals/PragmaState.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)

cuda2ir_embed_files(cuda2ir-frontend preludeFiles Frontend/Invocation.h Frontend/Prelude/*.h)
target_compile_definitions(cuda2ir-frontend PRIVATE
  CUDA2IR_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  CUDA2IR_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
