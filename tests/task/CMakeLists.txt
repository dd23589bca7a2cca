weft_add_tests(weft_task_tests
  SOURCES cancel_test.cpp context_test.cpp corner_test.cpp coro_test.cpp depth_test.cpp future_test.cpp
          race_test.cpp shutdown_test.cpp task_test.cpp
  LIBRARIES weft_test_support)

# This stands between weft and the system's memory and threads, so its users are programs apart.
add_library(weft_scarcity OBJECT scarcity.cpp)
target_include_directories(weft_scarcity PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(weft_scarcity PUBLIC ${CMAKE_DL_LIBS})
foreach(symbol scalable_aligned_malloc scalable_aligned_free
               _ZN3rml19pool_aligned_mallocEPNS_10MemoryPoolEmm _ZN3rml9pool_freeEPNS_10MemoryPoolEPv
               _ZnwmSt11align_val_tRKSt9nothrow_t _ZdlPvSt11align_val_t
               _ZnwmSt11align_val_t _ZdlPvmSt11align_val_t)
  target_link_options(weft_scarcity INTERFACE LINKER:--wrap=${symbol})
endforeach()
if(NOT WEFT_SANITIZE)
  # A sanitizer brings an operator new of its own.
  target_compile_definitions(weft_scarcity PUBLIC WEFT_REPLACE_NEW)
endif()

weft_add_tests(weft_resource_tests
  SOURCES depot_test.cpp resource_test.cpp
  LIBRARIES weft_test_support weft_scarcity)
