file(GLOB prelude CONFIGURE_DEPENDS Prelude/*.h)
add_custom_command(OUTPUT PreludeFiles.cpp
  COMMAND ${CMAKE_COMMAND} "-DFILES=${prelude}" -DOUTPUT=PreludeFiles.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPrelude.cmake
  DEPENDS ${prelude} ${PROJECT_SOURCE_DIR}/cmake/EmbedPrelude.cmake VERBATIM)

add_library(cuda2ir-frontend STATIC
  Cache/Chain.cpp
  Cache/HeaderCache.cpp
  Cache/Instantiations.cpp
  Cache/Layer.cpp
  Cache/PragmaState.cpp
  Cache/Preamble.cpp
  Cache/Precompile.cpp
  Cache/Spellings.cpp
  Cache/Store.cpp
  Definitions.cpp
  DeviceCode.cpp
  Dialect/ConstantOperands.cpp
  Dialect/Constants.cpp
  Dialect/Dialect.cpp
  Dialect/ExecutionSpaces.cpp
  Dialect/ExpressionRepairs.cpp
  Dialect/ExtendedLambdas.cpp
  Dialect/Gcc.cpp
  Dialect/HostErrors.cpp
  Dialect/InlinePtx.cpp
  Dialect/KernelSources.cpp
  Dialect/LambdaNumbers.cpp
  Dialect/LateLookup.cpp
  Dialect/Leniency.cpp
  Dialect/Marks.cpp
  Dialect/MemorySpaces.cpp
  Dialect/PragmaMacros.cpp
  Dialect/RemovedApi.cpp
  Dialect/Repairs.cpp
  Dialect/Symbols.cpp
  Dialect/SyntaxRepairs.cpp
  Dialect/TokenStream.cpp
  Frontend.cpp
  HostCompiler.cpp
  HostOnly.cpp
  Invocation.cpp
  Launches/ArchDependence.cpp
  Launches/HostExpressions.cpp
  Launches/HostInterpreter.cpp
  Launches/HostValue.cpp
  Launches/LaunchReader.cpp
  Launches/Mutations.cpp
  Macros.cpp
  MessageCollector.cpp
  NvccWarnings.cpp
  Positions.cpp
  Reachability.cpp
  Signatures.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/PreludeFiles.cpp)
target_link_libraries(cuda2ir-frontend PUBLIC cuda2ir-options cuda2ir-launch)
target_precompile_headers(cuda2ir-frontend PRIVATE ClangHeaders.h)
set_source_files_properties(Cache/Store.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(Cache/PragmaState.cpp PROPERTIES
  COMPILE_OPTIONS -fno-access-control SKIP_PRECOMPILE_HEADERS ON)
target_compile_definitions(cuda2ir-frontend PRIVATE
  CUDA2IR_LLVM_BIN="${LLVM_TOOLS_BINARY_DIR}"
  CUDA2IR_CLANG_RESOURCES="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
