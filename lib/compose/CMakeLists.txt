target_sources(weft PRIVATE
  arrivals.cpp as_completed.cpp entrant.cpp fork.cpp gather_state.cpp generator.cpp grain.cpp
  map.cpp parallel_region.cpp race.cpp task_group.cpp timeout.cpp wait.cpp)
