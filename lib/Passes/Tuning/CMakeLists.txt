add_library(cuda2ir-tuning-passes STATIC
  AlignShared.cpp ChooseUnrolling.cpp ChooseValues.cpp LocalArrays.cpp
  PlaceMatrices.cpp ShapeLatches.cpp ShareAddresses.cpp StridedLoops.cpp Tuning.cpp)
target_link_libraries(cuda2ir-tuning-passes PUBLIC cuda2ir-passes)
target_precompile_headers(cuda2ir-tuning-passes REUSE_FROM cuda2ir-passes)
