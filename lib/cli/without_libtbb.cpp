// The one function of libtbb that the command needs, for the errors of a container that is
// otherwise all in headers. libtbb would bring the shared C++ library with it, and loading the two
// takes a quarter of the time of a short run. See cmake/QuickStart.cmake.

#include <oneapi/tbb/concurrent_unordered_map.h>

#include <new>
#include <stdexcept>

void tbb::detail::r1::throw_exception(exception_id id) {
  if (id == exception_id::bad_alloc) throw std::bad_alloc();
  throw std::logic_error("a oneTBB container was misused");
}
