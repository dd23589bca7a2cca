#include "docs/page.hpp"

namespace docs::synchronisation {

using Order = std::string;

std::string sent;

weft::Coro<> send(Order order) {
  sent += order;
  co_return;
}

#include "synchronisation/synchronisation.defs"

TEST(DocsSynchronisation, TheConsumerSendsEveryOrderAndEndsAtShutdown) {
  sent.clear();
  weft::Queue<Order> orders;
  weft::Semaphore connections;
  orders.put_nowait("a");
  orders.put_nowait("b");
  orders.shutdown();
  EXPECT_THROW(weft::run(consume(orders, connections)), weft::QueueShutDown);
  EXPECT_EQ(sent, "ab");
  EXPECT_FALSE(connections.locked());
}

}  // namespace docs::synchronisation
