find_package(absl REQUIRED)

# Built on request with clang: cmake --build build/asan --target weft_template_fuzzer
set(cli ${PROJECT_SOURCE_DIR}/lib/cli)
add_executable(weft_template_fuzzer EXCLUDE_FROM_ALL template_fuzzer.cpp
  ${cli}/command_template.cpp ${cli}/placeholder.cpp ${cli}/quote.cpp ${cli}/shell.cpp
  ${cli}/shell_scan.cpp ${cli}/shell_words.cpp)
target_include_directories(weft_template_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(weft_template_fuzzer PRIVATE -fsanitize=fuzzer -O1 -Wno-missing-field-initializers)
target_link_options(weft_template_fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(weft_template_fuzzer PRIVATE weft::batch absl::strings)

set(batch ${PROJECT_SOURCE_DIR}/lib/batch)
add_executable(weft_journal_fuzzer EXCLUDE_FROM_ALL journal_fuzzer.cpp
  ${batch}/files.cpp ${batch}/identity.cpp ${batch}/journal_format.cpp ${batch}/journal_reader.cpp
  ${batch}/record.cpp)
target_include_directories(weft_journal_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_compile_options(weft_journal_fuzzer PRIVATE -fsanitize=fuzzer)
target_link_options(weft_journal_fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(weft_journal_fuzzer PRIVATE weft::weft absl::flat_hash_map absl::str_format
                                                  absl::strings)
