target_sources(weft PRIVATE
  callback.cpp cancel_walk.cpp completion.cpp context.cpp errors.cpp executor.cpp failure.cpp
  frame.cpp future.cpp future_state.cpp future_wait.cpp loop.cpp pool.cpp registry.cpp report.cpp
  shutdown.cpp sleep.cpp task_cancel.cpp task_state.cpp)
