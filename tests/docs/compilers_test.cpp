#include "docs/page.hpp"

namespace docs::compilers {

std::string sent;

weft::Coro<> send(std::string text) {
  sent = std::move(text);
  co_return;
}

TEST(DocsCompilers, ANamedLambdaKeepsItsCaptures) {
  in_virtual_time([]() -> weft::Coro<> {
    std::string name(100, 'x');
#include "compilers/gcc_miscompiles_some_co_await_expressions.body"
    EXPECT_EQ(sent, name);
  });
}

}  // namespace docs::compilers
