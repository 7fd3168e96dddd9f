add_library(cuda2ir-emulator-lowering STATIC
  Arithmetic.cpp
  BitInstructions.cpp
  ComparisonInstructions.cpp
  ConversionInstructions.cpp
  FloatInstructions.cpp
  HostMath.cpp
  InlinePtx.cpp
  IntegerInstructions.cpp
  MemoryInstructions.cpp
  Operation.cpp
  PtxParser.cpp
  Reals.cpp
  ReservedShared.cpp
  Selection.cpp
  ThreadInstructions.cpp)
target_link_libraries(cuda2ir-emulator-lowering PUBLIC cuda2ir-llvm PRIVATE cuda2ir-passes)
target_precompile_headers(cuda2ir-emulator-lowering REUSE_FROM cuda2ir-passes)
