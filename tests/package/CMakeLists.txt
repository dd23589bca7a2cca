if(NOT WEFT_SLOW_TESTS OR NOT WEFT_INSTALL OR WEFT_SANITIZE)
  return()
endif()

find_package(TBB REQUIRED)

# A consumer must find the oneTBB and Abseil that this build found.
get_target_property(tbb_library TBB::tbb LOCATION)
cmake_path(GET tbb_library PARENT_PATH tbb_folder)
list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
set(environment CXX=set:${CMAKE_CXX_COMPILER}
                CMAKE_PREFIX_PATH=path_list_append:${prefixes}
                PKG_CONFIG_PATH=path_list_append:${tbb_folder}/pkgconfig
                LD_RUN_PATH=path_list_append:${tbb_folder}
                "LDFLAGS=string_append: -Wl,-rpath-link,${tbb_folder}")

set(ways find_package pkg_config fetch_content)
if(EXISTS /etc/debian_version AND tbb_folder MATCHES "^/usr/lib/")
  list(APPEND ways debian_package)  # It can depend only on Debian's own libraries.
endif()

foreach(way IN LISTS ways)
  set(name Package.FirstExampleRunsThrough/${way})
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
                                ${way} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                                $<BOOL:${WEFT_BUILD_RUNNER}>)
  # Installing writes a manifest into the build folder, hence the lock.
  set_tests_properties(${name} PROPERTIES LABELS package TIMEOUT 900 RESOURCE_LOCK install
                                          ENVIRONMENT_MODIFICATION "${environment}")
endforeach()
