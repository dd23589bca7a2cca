target_sources(weft PRIVATE fork.cpp gather_state.cpp parallel.cpp timeout.cpp wait.cpp)
