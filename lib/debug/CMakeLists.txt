target_sources(weft PRIVATE
  counters.cpp dump.cpp dump_format.cpp lookout.cpp quote.cpp simulate.cpp simulated_pool.cpp
  trace.cpp trace_store.cpp wait_graph.cpp watchdog.cpp)
