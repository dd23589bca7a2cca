# The core is compiled a second time, so this is built only on request.
file(GLOB core_sources ${PROJECT_SOURCE_DIR}/lib/sched/*.cpp ${PROJECT_SOURCE_DIR}/lib/task/*.cpp)
add_library(weft_counting OBJECT EXCLUDE_FROM_ALL
  ${core_sources}
  ${PROJECT_SOURCE_DIR}/lib/compose/fork.cpp
  ${PROJECT_SOURCE_DIR}/lib/compose/gather_state.cpp
  ${PROJECT_SOURCE_DIR}/lib/debug/counters.cpp)
set_target_properties(weft_counting PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(weft_counting BEFORE
  PUBLIC counting ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(weft_counting PUBLIC $<TARGET_PROPERTY:weft,LINK_LIBRARIES>)

add_executable(weft_bench_sharing EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(weft_bench_sharing PRIVATE weft_counting)
