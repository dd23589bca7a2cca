if(NOT WEFT_SLOW_TESTS OR NOT WEFT_INSTALL OR WEFT_SANITIZE)
  return()
endif()

foreach(way find_package pkg_config fetch_content debian_package)
  set(name Package.FirstExampleRunsThrough/${way})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
                                ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                                $<BOOL:${WEFT_BUILD_RUNNER}>)
  # Installing writes a manifest into the build folder, hence the lock.
  set_tests_properties(${name} PROPERTIES LABELS package TIMEOUT 900 RESOURCE_LOCK install
                                          ENVIRONMENT CXX=${CMAKE_CXX_COMPILER})
endforeach()
