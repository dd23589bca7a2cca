target_sources(weft PRIVATE
  atomic.cpp bell.cpp cgroup.cpp depot.cpp dispose.cpp driven_loop.cpp heap.cpp idle_worker.cpp
  memory.cpp memory_limit.cpp poller.cpp processors.cpp reserve.cpp riding_loop.cpp scheduler.cpp
  serial_scheduler.cpp thief.cpp time.cpp timer_queue.cpp worker.cpp worker_pool.cpp)
