# Read while installing: asks the programs that were built for their man pages.

function(cuda2ir_ask result)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

function(cuda2ir_install_page folder name text)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  set(page "$ENV{DESTDIR}${folder}/${name}.1")
  message(STATUS "Installing: ${page}")
  file(WRITE "${page}" "${text}")
  file(CHMOD "${page}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
  set(CMAKE_INSTALL_MANIFEST_FILES ${CMAKE_INSTALL_MANIFEST_FILES} "${folder}/${name}.1" PARENT_SCOPE)
endfunction()

# cuda2ir-run has few options, so its page is its help.
function(cuda2ir_runner_page result program)
  cuda2ir_ask(version "${program}" --version)
  string(STRIP "${version}" version)
  cuda2ir_ask(help "${program}" --help)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(STRIP "${help}" help)
  set(${result} ".TH CUDA2IR\\-RUN 1 \"\" \"${version}\"
.SH NAME
cuda2ir\\-run \\- Runs a bundle of cuda2ir's on the GPU
.SH DESCRIPTION
.nf
${help}
.fi
.SH SEE ALSO
.BR cuda2ir (1)
" PARENT_SCOPE)
endfunction()
