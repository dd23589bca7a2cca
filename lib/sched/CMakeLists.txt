target_sources(weft PRIVATE
  atomic.cpp cgroup.cpp dispose.cpp driven_loop.cpp idle_worker.cpp memory.cpp poller.cpp
  processors.cpp riding_loop.cpp scheduler.cpp serial_scheduler.cpp thief.cpp time.cpp
  timer_queue.cpp worker.cpp worker_pool.cpp)
