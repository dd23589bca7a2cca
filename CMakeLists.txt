cmake_minimum_required(VERSION 3.25)
project(weft VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "asyncio's task model on a work-stealing C++20 scheduler")

option(WEFT_BUILD_RUNNER "Build weft::batch and the weft command" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_BENCHMARKS "Build weft_bench" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

include(cmake/Compiling.cmake)

add_subdirectory(lib)
if(WEFT_INSTALL)
  include(cmake/Installing.cmake)
endif()
if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(docs/examples)
endif()
if(WEFT_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
