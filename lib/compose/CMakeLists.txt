target_sources(weft PRIVATE
  arrivals.cpp as_completed.cpp fork.cpp gather_state.cpp generator.cpp map.cpp parallel.cpp race.cpp
  task_group.cpp timeout.cpp wait.cpp)
