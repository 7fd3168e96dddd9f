# What `cmake --install` installs beside the CMake package, and how CPack packs it.

set(extras ${PROJECT_SOURCE_DIR}/cmake/package)
set(data ${CMAKE_INSTALL_DATADIR})
set(package_name cuda2ir)
if(CUDA2IR_RUNTIME_ONLY)
  set(package_name cuda2ir-run)
  install(TARGETS cuda2ir-run)
endif()

# In `lib` on every system, since that is where the programs look for it.
if(TARGET cuda2ir-injected)
  install(TARGETS cuda2ir-injected LIBRARY DESTINATION lib)
endif()

# Adds the comment in `header` that has its copyright to `notice`.
function(cuda2ir_quote_notice what header)
  file(READ ${header} text LIMIT 8192)
  if(text MATCHES "Copyright([^*]|\\*[^/])*")
    set(notice "${notice}\n==== ${what} ====\n\n${CMAKE_MATCH_0}\n" PARENT_SCOPE)
  endif()
endfunction()

file(READ ${extras}/NOTICE.txt notice)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${extras}/NOTICE.txt)
if(NOT CUDA2IR_RUNTIME_ONLY)
  cuda2ir_quote_notice("LLVM's xxHash" ${LLVM_INCLUDE_DIR}/llvm/Support/xxhash.h)
  cuda2ir_quote_notice("LLVM's ConvertUTF" ${LLVM_INCLUDE_DIR}/llvm/Support/ConvertUTF.h)
  cuda2ir_quote_notice("NVIDIA's cuda_occupancy.h" ${CUDA2IR_CUDA_INCLUDE}/cuda_occupancy.h)
endif()
file(WRITE ${PROJECT_BINARY_DIR}/NOTICE.txt "${notice}")
install(FILES LICENSE ${PROJECT_BINARY_DIR}/NOTICE.txt README.md DESTINATION ${data}/doc/${package_name})
install(DIRECTORY docs DESTINATION ${data}/doc/${package_name})
install(FILES ${extras}/cuda2ir.bash DESTINATION ${data}/bash-completion/completions RENAME cuda2ir-run)

if(NOT CUDA2IR_RUNTIME_ONLY)
  install(FILES ${extras}/cuda2ir.bash DESTINATION ${data}/bash-completion/completions RENAME cuda2ir)
  install(FILES ${extras}/cuda2ir.zsh DESTINATION ${data}/zsh/site-functions RENAME _cuda2ir)
  install(FILES ${extras}/cuda2ir.fish DESTINATION ${data}/fish/vendor_completions.d)

  # Two thirds of Clang's headers are for other languages, or for processors
  # whose code cannot be parsed here, since the host is always this machine.
  set(foreign opencl-c __clang_hip_ __clang_spirv_ hexagon_ hvx_ velintrin wasm_ arm_mve)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
    list(APPEND foreign altivec ppc_ vecintrin s390 zos_ riscv_ sifive_ andes_ larch lsx lasx msa)
  endif()
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    list(APPEND foreign arm)
  endif()
  list(JOIN foreign "|" foreign)
  install(DIRECTORY ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/
    DESTINATION lib/cuda2ir/include REGEX "/include/(${foreign})[^/]*$" EXCLUDE)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  install(SCRIPT ${extras}/ManPages.cmake)
  set(man "[[${CMAKE_INSTALL_MANDIR}/man1]]")
  install(CODE "cuda2ir_runner_page(cuda2ir_page [[$<TARGET_FILE:cuda2ir-run>]])
    cuda2ir_install_page(${man} cuda2ir-run \"\${cuda2ir_page}\")")
  if(NOT CUDA2IR_RUNTIME_ONLY)
    install(CODE "cuda2ir_ask(cuda2ir_page [[$<TARGET_FILE:cuda2ir>]] --man-page)
      cuda2ir_install_page(${man} cuda2ir \"\${cuda2ir_page}\")")
  endif()
endif()

# A project that includes this one makes its own packages.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CPACK_GENERATOR TGZ)
find_program(CUDA2IR_SHLIBDEPS dpkg-shlibdeps)
if(CUDA2IR_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_NAME ${package_name})
set(CPACK_PACKAGE_FILE_NAME ${package_name}-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The cuda2ir maintainers" CACHE STRING "The Debian package's maintainer")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/\\.(git|deps|[a-z_]*cache)/" "^${PROJECT_BINARY_DIR}/" /__pycache__/)
# Stripping leaves the dynamic symbols, which are those that a plug-in uses.
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_PRE_BUILD_SCRIPTS ${extras}/Debian.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(CUDA2IR_RUNTIME_ONLY)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs cuda2ir's validation bundles on a GPU")
  set(CPACK_PACKAGE_DESCRIPTION "It needs NVIDIA's driver, and no toolkit.")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS cuda2ir)
else()
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Translates CUDA to LLVM IR and PTX")
  set(CPACK_PACKAGE_DESCRIPTION "It takes nvcc's flags, checks each kernel's launches, and compares its
results with nvcc's. It needs a CUDA Toolkit, 12 or later, from any source.")
  # Every file is parsed with the C++ library's headers. The toolkit often comes
  # from conda, pip or NVIDIA's installer, of which dpkg knows nothing.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | libstdc++-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cuda-toolkit | nvidia-cuda-toolkit (>= 12)")
endif()
include(CPack)
