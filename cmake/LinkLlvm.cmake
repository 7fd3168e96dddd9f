# Defines cuda2ir-llvm, and cuda2ir_host_plugins() for the program that loads
# pass plug-ins. Linked statically, the program starts in a third of the time
# and runs on a machine without LLVM.

file(GLOB archives ${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a
  ${LLVM_LIBRARY_DIR}/libPolly*.a)
set(has_archives OFF)
# Debian's LLVM calls Polly, whose archives are in a package of their own.
get_target_property(extensions LLVMExtensions INTERFACE_LINK_LIBRARIES)
if(archives MATCHES libclangSema AND archives MATCHES libLLVMCore
   AND (archives MATCHES libPolly OR NOT extensions MATCHES Polly))
  set(has_archives ON)
endif()
option(CUDA2IR_STATIC "Link Clang and LLVM into the program" ${has_archives})

add_library(cuda2ir-llvm INTERFACE)
target_include_directories(cuda2ir-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS} ${CLANG_INCLUDE_DIRS})

if(NOT CUDA2IR_STATIC)
  target_link_libraries(cuda2ir-llvm INTERFACE clang-cpp LLVM)
  function(cuda2ir_host_plugins target)
    # LLVM's libraries are seldom where the loader looks by itself.
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  endfunction()
  return()
endif()

# Clang's imported targets would bring in the shared LLVM, so name the files.
find_library(CUDA2IR_ZLIB z REQUIRED)
find_library(CUDA2IR_ZSTD zstd REQUIRED)
target_link_libraries(cuda2ir-llvm INTERFACE -Wl,--start-group ${archives} -Wl,--end-group
  ${CUDA2IR_ZLIB} ${CUDA2IR_ZSTD} Threads::Threads ${CMAKE_DL_LIBS})

# A plug-in takes LLVM's symbols from the program, which therefore holds all
# that a pass may call. The program also answers to the shared LLVM's name and
# symbol version, or a plug-in that was linked with it would load a second LLVM.
function(cuda2ir_host_plugins target)
  # All of Support but the part that needs the Z3 library.
  set(support ${CMAKE_CURRENT_BINARY_DIR}/libLLVMSupport.a)
  add_custom_command(OUTPUT ${support} DEPENDS LLVMSupport VERBATIM
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:LLVMSupport> ${support}
    COMMAND ${CMAKE_AR} d ${support} Z3Solver.cpp.o)
  target_sources(${target} PRIVATE ${support})
  set(whole Analysis AsmParser BitReader BitWriter Core Demangle IRReader InstCombine Linker
    Passes ScalarOpts TargetParser TransformUtils Vectorize ipo)
  list(TRANSFORM whole REPLACE .+ ${LLVM_LIBRARY_DIR}/libLLVM\\0.a)

  set(version ${LLVM_VERSION_MAJOR}.${LLVM_VERSION_MINOR})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/Exports.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "LLVM_${version} { global: *4llvm*; LLVM*; };\n")
  list(JOIN whole "," whole)
  target_link_options(${target} PRIVATE LINKER:--whole-archive,${support},${whole},--no-whole-archive
    LINKER:--export-dynamic,--version-script=${script},-soname=libLLVM.so.${version}
    LINKER:--gc-sections,--as-needed
    # Otherwise each start would relocate megabytes of LLVM's tables.
    -no-pie -static-libstdc++ -static-libgcc)
endfunction()
