install(TARGETS nnlens library)
install(FILES include/nnlens.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# Relative to itself, so that it is right under any --prefix.
file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
configure_file(cmake/nnlens.pc.in nnlens.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/nnlens.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The command writes these from its own tables of options.
function(install_help format name destination)
  add_custom_command(OUTPUT help.${format} DEPENDS nnlens
                     COMMAND nnlens help --as ${format} > help.${format})
  add_custom_target(help_${format} ALL DEPENDS help.${format})
  install(FILES ${PROJECT_BINARY_DIR}/help.${format} DESTINATION ${destination} RENAME ${name})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_help(man nnlens.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install_help(bash nnlens ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install_help(zsh _nnlens ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The nnlens maintainers")
set(CPACK_PACKAGE_DESCRIPTION
    "Shows the graph, shapes and weights of a model without the framework that wrote it.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-liberation, libcairo2") # cairo is loaded on demand
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS xdg-utils)
include(CPack)
