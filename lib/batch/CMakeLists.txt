find_package(nlohmann_json REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(weft_batch STATIC
  allocator.cpp console.cpp disk_queue.cpp engine.cpp engine_job.cpp files.cpp filter_watch.cpp
  graph.cpp graph_plan.cpp halt.cpp history.cpp identity.cpp interrupts.cpp job_log.cpp
  job_output.cpp job_store.cpp journal_format.cpp journal_reader.cpp keeper.cpp keeper_link.cpp
  local_place.cpp logbook.cpp machine.cpp occurrences.cpp outlet.cpp output_files.cpp
  process_family.cpp ready_queue.cpp record.cpp refusal.cpp run.cpp running_attempt.cpp source.cpp
  spawn.cpp spool.cpp staged_file.cpp stream_plan.cpp throttle.cpp topology.cpp
  slurm/allocation.cpp slurm/commands.cpp slurm/granted.cpp slurm/link.cpp slurm/remote_place.cpp
  slurm/worker.cpp)
add_library(weft::batch ALIAS weft_batch)
set_target_properties(weft_batch PROPERTIES EXPORT_NAME batch POSITION_INDEPENDENT_CODE ON)
target_include_directories(weft_batch PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(weft_batch SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(weft_batch
  PUBLIC weft::weft
  PRIVATE absl::flat_hash_map absl::flat_hash_set absl::cleanup absl::hash absl::inlined_vector
          absl::str_format absl::strings
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
