target_sources(weft PRIVATE counters.cpp)
