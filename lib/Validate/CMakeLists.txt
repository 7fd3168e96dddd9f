add_library(cuda2ir-validate STATIC
  Defaults.cpp Invent.cpp LaunchFile.cpp Layout.cpp Plan.cpp Request.cpp Trials.cpp Values.cpp)
target_link_libraries(cuda2ir-validate PUBLIC cuda2ir-core)
target_include_directories(cuda2ir-validate SYSTEM PRIVATE ${CUDA2IR_TOML_HEADERS})
