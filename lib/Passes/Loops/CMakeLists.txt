add_library(cuda2ir-loop-passes STATIC
  Accesses.cpp BatchLoads.cpp BatchPlan.cpp Guard.cpp Loops.cpp PromoteAccumulators.cpp)
target_link_libraries(cuda2ir-loop-passes PUBLIC cuda2ir-passes)
target_precompile_headers(cuda2ir-loop-passes REUSE_FROM cuda2ir-passes)
