find_package(absl REQUIRED)

# Those that need no cluster run in every configuration.
weft_add_tests(weft_slurm_unit_tests LABEL runner
  SOURCES ../cli/sandbox.cpp link_test.cpp submit_test.cpp
  LIBRARIES weft_front absl::strings)
# Each of these has a cluster and a network of its own, so they cannot collide.
weft_add_tests(weft_slurm_tests LABEL slurm
  SOURCES ../cli/sandbox.cpp cluster_test.cpp
  LIBRARIES weft_front)

foreach(tests weft_slurm_unit_tests weft_slurm_tests)
  add_dependencies(${tests} weft_cli)
  target_compile_definitions(${tests} PRIVATE
    WEFT_PROGRAM_DIR="$<TARGET_FILE_DIR:weft_cli>" WEFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endforeach()
