#include <string>
#include <weft/gather.hpp>

weft::Coro<> work(std::string text);

weft::Coro<> passes_temporary_closure(std::string text) {
  // error: weft: g++ 12 destroys a temporary lambda's captures twice
  co_await weft::gather([text] { return work(text); });
}
