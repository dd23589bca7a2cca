find_package(Boost 1.81 CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
# As headers alone, which spares every start the loading of one more library.
find_path(WEFT_TOML_INCLUDE_DIR toml++/toml.h REQUIRED)
find_library(WEFT_CSV_LIBRARY csv REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report_page.html)
file(READ report_page.html page)
file(CONFIGURE OUTPUT report_page.inc CONTENT [[R"page(@page@)page"]] @ONLY)

# Everything but main(), so that the tests can link it.
add_library(weft_front STATIC
  command_template.cpp placeholder.cpp quote.cpp shell.cpp shell_scan.cpp shell_words.cpp
  batcher.cpp block_reader.cpp csv_parser.cpp inputs.cpp line_source.cpp record_reader.cpp table.cpp
  command_jobs.cpp command_line.cpp flag_reader.cpp flags.cpp help.cpp path_names.cpp units.cpp
  each_rows.cpp file_job_maker.cpp graph_builder.cpp graph_writer.cpp job_file.cpp job_spec.cpp
  job_template.cpp toml_document.cpp json_document.cpp
  failure_summary.cpp overview.cpp printable.cpp progress_line.cpp report_page.cpp
  status_json.cpp status_text.cpp
  run_batch.cpp slurm_coordinate.cpp slurm_folder.cpp slurm_follow.cpp slurm_submit.cpp)
target_include_directories(weft_front
  PUBLIC ${PROJECT_SOURCE_DIR}/lib
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(weft_front SYSTEM PRIVATE ${WEFT_TOML_INCLUDE_DIR})
# Options are aggregates, and leaving some of their fields out is the point.
target_compile_options(weft_front PUBLIC -Wno-missing-field-initializers)
target_link_libraries(weft_front
  PUBLIC weft::batch
  PRIVATE absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector
          absl::node_hash_map absl::str_format absl::strings
          Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::xxhash
          ${WEFT_CSV_LIBRARY})

add_executable(weft_cli main.cpp plain_heap.cpp)
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft)
target_compile_definitions(weft_cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
target_link_libraries(weft_cli PRIVATE weft_front)
include(${PROJECT_SOURCE_DIR}/cmake/QuickStart.cmake)
weft_start_quickly(weft_cli)
