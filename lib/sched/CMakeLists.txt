target_sources(weft PRIVATE cgroup.cpp processors.cpp)
