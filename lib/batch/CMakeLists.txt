find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(weft_batch STATIC
  allocator.cpp graph_plan.cpp halt.cpp keeper.cpp process_family.cpp ready_queue.cpp spawn.cpp spool.cpp stream_plan.cpp
  files.cpp graph.cpp history.cpp identity.cpp job_store.cpp journal_format.cpp journal_reader.cpp
  logbook.cpp machine.cpp record.cpp refusal.cpp source.cpp topology.cpp)
add_library(weft::batch ALIAS weft_batch)
set_target_properties(weft_batch PROPERTIES EXPORT_NAME batch POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft_batch PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(weft_batch SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(weft_batch
  PUBLIC weft::weft
  PRIVATE absl::flat_hash_map absl::flat_hash_set absl::str_format absl::strings
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
