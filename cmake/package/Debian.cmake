# Read by CPack before it packs: what Debian's policy asks of the staged files.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share")
file(GLOB pages "${share}/man/man1/*.1")
if(pages)
  execute_process(COMMAND gzip -9nf ${pages} COMMAND_ERROR_IS_FATAL ANY)
endif()

set(doc "${share}/doc/${CPACK_PACKAGE_NAME}")
file(READ "${doc}/LICENSE" licence)
file(READ "${doc}/NOTICE.txt" notice)
file(WRITE "${doc}/copyright" "${licence}\n${notice}")
file(CHMOD "${doc}/copyright" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)

# Debian's zsh does not look in site-functions under /usr.
if(EXISTS "${share}/zsh/site-functions")
  file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
endif()
