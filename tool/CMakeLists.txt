file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cuda2ir ${sources})
cuda2ir_link_rules(cuda2ir ${CMAKE_CURRENT_SOURCE_DIR} LLVM USES Driver Report)
target_link_libraries(cuda2ir PRIVATE CLI11::CLI11)
cuda2ir_host_plugins(cuda2ir)
target_precompile_headers(cuda2ir PRIVATE <CLI/CLI.hpp>)
# Nothing here is hot, and CLI11 is slow to optimise.
target_compile_options(cuda2ir PRIVATE -O1)

add_executable(cuda2ir-nvcc Forwarder/Main.cpp)
# ccache tells one compiler from another by this file's time.
add_dependencies(cuda2ir-nvcc cuda2ir cuda2ir-cudart)
set_target_properties(cuda2ir-nvcc PROPERTIES LINK_DEPENDS $<TARGET_FILE:cuda2ir>)
