# Installs the programs, and makes `find_package(cuda2ir)` work both from the
# build folder and from an installation.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(CUDA2IR_INSTALL)
  include(${CMAKE_CURRENT_LIST_DIR}/Install.cmake)
endif()
if(CUDA2IR_RUNTIME_ONLY)
  return()
endif()

# A project that uses add_subdirectory gets the same names as one that finds us.
add_executable(cuda2ir::cuda2ir ALIAS cuda2ir)
add_executable(cuda2ir::cuda2ir-nvcc ALIAS cuda2ir-nvcc)
add_executable(cuda2ir::cuda2ir-run ALIAS cuda2ir-run)
include(cuda2irFunctions)

set(package_files cuda2irConfigVersion.cmake)
# Before 1.0 a minor version may break things. The package holds only programs,
# so the pointer size of the project that finds it does not matter.
write_basic_package_version_file(cuda2irConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
foreach(file cuda2irConfig.cmake cuda2irEmbed.cmake cuda2irFunctions.cmake cuda2irWithFlags.sh)
  configure_file(cmake/${file} ${file} COPYONLY)
  list(APPEND package_files ${file})
endforeach()
export(TARGETS cuda2ir cuda2ir-nvcc cuda2ir-run NAMESPACE cuda2ir:: FILE cuda2irTargets.cmake)

if(CUDA2IR_INSTALL)
  set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cuda2ir)
  list(TRANSFORM package_files PREPEND ${PROJECT_BINARY_DIR}/)
  install(TARGETS cuda2ir cuda2ir-nvcc cuda2ir-run EXPORT cuda2irTargets)
  install(EXPORT cuda2irTargets NAMESPACE cuda2ir:: DESTINATION ${package_folder})
  install(FILES ${package_files} DESTINATION ${package_folder})
endif()
