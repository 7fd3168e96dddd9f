add_library(cuda2ir-backend STATIC
  AmendPtx.cpp
  Emit.cpp
  Faults/Assembler.cpp
  Faults/Atomics.cpp
  Faults/Comparisons.cpp
  Faults/Conversions.cpp
  Faults/Indices.cpp
  Faults/Instructions.cpp
  Faults/Loops.cpp
  Faults/Magnitudes.cpp
  Faults/Registers.cpp
  Faults/SignBits.cpp
  Faults/Symbols.cpp
  Finish.cpp
  FloatModes.cpp
  Libdevice.cpp
  Link.cpp
  Machine.cpp
  Pipeline.cpp
  Ptxas.cpp
  Read.cpp
  SelectConversions.cpp
  SelectShifts.cpp
  SourceInPtx.cpp
  Specialize.cpp
  UndefinedValues.cpp)
target_link_libraries(cuda2ir-backend PUBLIC cuda2ir-options cuda2ir-loop-passes
  cuda2ir-tuning-passes)
target_precompile_headers(cuda2ir-backend REUSE_FROM cuda2ir-passes)
