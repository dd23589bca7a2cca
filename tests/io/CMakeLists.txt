find_package(Boost 1.81 CONFIG REQUIRED)

weft_add_tests(weft_io_tests
  SOURCES asio_test.cpp foreign_test.cpp readiness_test.cpp signals_test.cpp stream_test.cpp
          subprocess_test.cpp to_thread_test.cpp
  LIBRARIES weft_test_support Boost::headers)
# ThreadSanitizer cannot see how libtbb hands work to its threads, and reports each part as a race.
if(NOT WEFT_SANITIZE STREQUAL "thread")
  target_sources(weft_io_tests PRIVATE tbb_test.cpp)
endif()
add_dependencies(weft_io_tests example_duplicates)
target_compile_definitions(weft_io_tests PRIVATE
  WEFT_DUPLICATES_EXAMPLE="$<TARGET_FILE:example_duplicates>")
