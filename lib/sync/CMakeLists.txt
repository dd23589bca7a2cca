target_sources(weft PRIVATE barrier.cpp condition.cpp lock.cpp monitor.cpp queue.cpp semaphore.cpp
                            verdict.cpp waiter.cpp waiter_list.cpp)
