find_package(absl REQUIRED)

weft_add_tests(weft_batch_tests
  SOURCES crash_test.cpp disk_test.cpp engine_test.cpp graph_test.cpp output_test.cpp
          place_test.cpp process_test.cpp resume_test.cpp sandbox.cpp
  LIBRARIES weft::batch absl::flat_hash_map)
target_link_options(weft_batch_tests PRIVATE LINKER:--wrap=fdatasync)
target_compile_definitions(weft_batch_tests
  PRIVATE WEFT_JOURNAL_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/journal_v1.jsonl")
