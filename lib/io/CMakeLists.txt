target_sources(weft PRIVATE
  channel.cpp mailbox.cpp nonblocking_file.cpp offload.cpp process_tree.cpp reactor.cpp run.cpp
  signals.cpp spawn.cpp stream.cpp subprocess.cpp to_thread.cpp watchpoint.cpp)
