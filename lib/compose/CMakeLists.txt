target_sources(weft PRIVATE fork.cpp gather_state.cpp parallel.cpp task_group.cpp timeout.cpp wait.cpp)
