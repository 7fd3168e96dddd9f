# Validation inside a user's program: what starts it, and what is injected.

add_library(cuda2ir-program STATIC Cubins.cpp Evidence.cpp Job.cpp Mirror.cpp Outcome.cpp
  Start.cpp Trial.cpp TrialServer.cpp)
# Both are linked into the injected library.
set_target_properties(cuda2ir-program cuda2ir-gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(cuda2ir-program PUBLIC cuda2ir-gpu PRIVATE cuda2ir-cuda-headers)
target_link_libraries(cuda2ir-run PRIVATE cuda2ir-program)

find_path(CUDA2IR_CUPTI_INCLUDE cupti_callbacks.h
  HINTS ${CUDA2IR_CUDA_INCLUDE} ${CUDA2IR_TOOLKIT}/extras/CUPTI/include)
if(NOT CUDA2IR_CUPTI_INCLUDE)
  message(STATUS "CUPTI's headers were not found, so --program will not run")
  return()
endif()

add_library(cuda2ir-inject MODULE Inject.cpp Plan.cpp Replay.cpp Snapshot.cpp)
set_target_properties(cuda2ir-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_include_directories(cuda2ir-inject SYSTEM PRIVATE ${CUDA2IR_CUPTI_INCLUDE})
target_link_libraries(cuda2ir-inject PRIVATE cuda2ir-program cuda2ir-cuda-headers)
# The program has a C++ library of its own, which ours must neither use nor replace.
target_link_options(cuda2ir-inject PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
add_dependencies(cuda2ir-run cuda2ir-inject)
