# The manual's code, compiled and run. Each page's test includes its blocks where the names that
# they assume are in scope, and checks what they did.

include(extract.cmake)
find_package(Boost 1.81 CONFIG REQUIRED)

# An edit to a page makes the next build configure again. A build step would not do, as clang-tidy
# needs the blocks before anything is built.
set(blocks_dir ${CMAKE_CURRENT_BINARY_DIR}/blocks)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
foreach(page IN LISTS pages)
  extract_blocks(${page})
endforeach()

weft_add_tests(weft_docs_tests
  SOURCES cancellation_test.cpp compilers_test.cpp composition_test.cpp debugging_test.cpp
          guide_test.cpp io_test.cpp readme_test.cpp synchronisation_test.cpp
  LIBRARIES Boost::headers)
if(WEFT_BUILD_RUNNER)
  target_sources(weft_docs_tests PRIVATE batch_test.cpp)
  target_link_libraries(weft_docs_tests PRIVATE weft::batch)
endif()
target_include_directories(weft_docs_tests PRIVATE ${blocks_dir})
target_compile_definitions(weft_docs_tests PRIVATE WEFT_BLOCKS_DIR="${blocks_dir}")
# One unoptimised translation unit: the layers' own tests cover the optimiser.
set_target_properties(weft_docs_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(weft_docs_tests PRIVATE -O0)

get_directory_property(parts DOC_PARTS)
add_test(NAME Docs.EveryBlockHasATest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
         COMMAND sh -c [[for part; do grep -qF "\"$part\"" *.cpp || { echo "no test uses $part"; status=1; }; done; exit ${status:-0}]]
                 sh ${parts})
set_tests_properties(Docs.EveryBlockHasATest PROPERTIES LABELS core)
