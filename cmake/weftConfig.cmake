# find_package(weft) gives weft::weft. With COMPONENTS batch it also gives weft::batch.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(TBB COMPONENTS tbb tbbmalloc)
find_dependency(absl)
include(${CMAKE_CURRENT_LIST_DIR}/weftTargets.cmake)

foreach(weft_component IN LISTS weft_FIND_COMPONENTS)
  if(weft_component STREQUAL "batch" AND EXISTS ${CMAKE_CURRENT_LIST_DIR}/weftBatchTargets.cmake)
    include(${CMAKE_CURRENT_LIST_DIR}/weftBatchTargets.cmake)
    set(weft_batch_FOUND TRUE)
  elseif(weft_FIND_REQUIRED_${weft_component})
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "This installation has no component '${weft_component}'.")
  endif()
endforeach()
