find_package(absl REQUIRED)

weft_add_tests(weft_cli_tests
  SOURCES sandbox.cpp template_test.cpp input_test.cpp flags_test.cpp job_file_test.cpp
          views_test.cpp command_test.cpp parallel_test.cpp
  LIBRARIES weft_front absl::strings)
add_dependencies(weft_cli_tests weft_cli)
target_compile_definitions(weft_cli_tests PRIVATE
  WEFT_PROGRAM_DIR="$<TARGET_FILE_DIR:weft_cli>" WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
