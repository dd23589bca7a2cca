find_package(Threads REQUIRED)
find_package(TBB REQUIRED COMPONENTS tbb tbbmalloc)
find_package(absl REQUIRED)

add_library(weft STATIC)
add_library(weft::weft ALIAS weft)
set_target_properties(weft PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(weft PUBLIC cxx_std_20)
target_include_directories(weft
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft
  PUBLIC Threads::Threads TBB::tbb
  PRIVATE TBB::tbbmalloc absl::flat_hash_set absl::inlined_vector absl::strings absl::str_format)

add_subdirectory(sched)
add_subdirectory(task)
add_subdirectory(compose)
add_subdirectory(sync)
add_subdirectory(io)
add_subdirectory(debug)

if(WEFT_BUILD_RUNNER)
  add_subdirectory(batch)
  add_subdirectory(cli)
endif()
