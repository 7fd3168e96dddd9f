# Nothing here uses LLVM: machines that have a GPU seldom have it.

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
cuda2ir_library(Gpu USES Bundle Ptx Report)
file(GLOB injected CONFIGURE_DEPENDS Inject/Library/*.cpp)
cuda2ir_library(Inject USES Bundle Gpu Ptx Report Target HEADERS_OF Tune EXCLUDE Library)
target_link_libraries(cuda2ir-gpu PRIVATE cuda2ir-cuda-headers Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(cuda2ir-inject PRIVATE cuda2ir-cuda-headers)

add_executable(cuda2ir-run Run/Main.cpp)
cuda2ir_link_rules(cuda2ir-run ${CMAKE_CURRENT_SOURCE_DIR}/Run USES Bundle Gpu Inject Report)
target_compile_definitions(cuda2ir-run PRIVATE CUDA2IR_RUN_VERSION="${PROJECT_VERSION}")
target_link_libraries(cuda2ir-run PRIVATE CLI11::CLI11)
# For ProgramFlags.h, which it shares with cuda2ir.
target_include_directories(cuda2ir-run PRIVATE ${PROJECT_SOURCE_DIR}/tool)
# It is copied to other machines, whose C++ library may be older. Unused parts
# of ours would ask for the newest glibc, so drop them.
target_link_options(cuda2ir-run PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)

# What a program that is built with `--device=cpu` loads in place of cudart.
if(NOT CUDA2IR_RUNTIME_ONLY)
  file(GLOB_RECURSE cudart CONFIGURE_DEPENDS Cpu/*.cpp)
  add_library(cuda2ir-cudart MODULE ${cudart})
  cuda2ir_link_rules(cuda2ir-cudart ${CMAKE_CURRENT_SOURCE_DIR}/Cpu
    USES Bundle Checks Execution Report Target HEADERS_OF Emulator)
  target_link_libraries(cuda2ir-cudart PRIVATE
    cuda2ir-cuda-headers Threads::Threads ${CMAKE_DL_LIBS})
  # It must call neither the program's C++ library nor the program's stand-ins for cudart.
  target_link_options(cuda2ir-cudart PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--gc-sections,-Bsymbolic,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Cpu/Exports.map)
endif()

find_path(CUDA2IR_CUPTI_INCLUDE cupti_callbacks.h
  HINTS ${CUDA2IR_CUDA_INCLUDE} ${CUDA2IR_TOOLKIT}/extras/CUPTI/include)
if(NOT CUDA2IR_CUPTI_INCLUDE)
  message(STATUS "CUPTI's headers were not found, so --program will not run")
  return()
endif()

# What `--program` loads into the user's program.
add_library(cuda2ir-injected MODULE ${injected})
set_target_properties(cuda2ir-injected PROPERTIES OUTPUT_NAME cuda2ir-inject)
target_include_directories(cuda2ir-injected SYSTEM PRIVATE ${CUDA2IR_CUPTI_INCLUDE})
target_link_libraries(cuda2ir-injected PRIVATE cuda2ir-inject cuda2ir-cuda-headers)
# The program has a C++ library of its own, which ours must neither use nor replace.
target_link_options(cuda2ir-injected PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Inject/Library/Exports.map)
add_dependencies(cuda2ir-run cuda2ir-injected)
