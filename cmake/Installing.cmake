# `cmake --install` and CPack: the libraries with their headers, a CMake package, a pkg-config file
# and the command. The installed tree may be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/weft)
set(generated_dir ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/weft TYPE INCLUDE PATTERN batch EXCLUDE)
install(TARGETS weft EXPORT weftTargets)
install(EXPORT weftTargets NAMESPACE weft:: DESTINATION ${package_dir})
if(TARGET weft_batch)
  install(DIRECTORY include/weft/batch DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/weft)
  # An export of its own, so that only those who ask for it need the runner's libraries.
  install(TARGETS weft_batch EXPORT weftBatchTargets)
  install(EXPORT weftBatchTargets NAMESPACE weft:: DESTINATION ${package_dir})
endif()
if(TARGET weft_cli)
  install(TARGETS weft_cli)
  install(FILES lib/cli/weft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES lib/cli/weft.bash RENAME weft
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

write_basic_package_version_file(${generated_dir}/weftConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/weftConfig.cmake ${generated_dir}/weftConfigVersion.cmake
        DESTINATION ${package_dir})

# The library is static, so a program links whatever the library does.
get_target_property(absl_modules weft LINK_LIBRARIES)
list(FILTER absl_modules INCLUDE REGEX "^absl::")
list(TRANSFORM absl_modules REPLACE "::" "_")
list(JOIN absl_modules " " absl_modules)
file(RELATIVE_PATH libdir_to_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/weft.pc.in ${generated_dir}/weft.pc @ONLY)
install(FILES ${generated_dir}/weft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The weft project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libabsl-dev, libtbb-dev")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  include(CPack)
endif()
