target_sources(weft PRIVATE reactor.cpp run.cpp signals.cpp to_thread.cpp watchpoint.cpp)
