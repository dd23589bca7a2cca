#include <weft/batch/journal.hpp>
#include <weft/batch/run.hpp>

#include "docs/page.hpp"

namespace docs::batches {

#include "batch/batches_from_c__.defs"

TEST(DocsBatch, TheGraphRunsAgainOnlyWhenItsOutputIsMissing) {
  const Scratch scratch;
  std::ofstream("words.txt") << "b\na\n";
  EXPECT_EQ(main(), 0);
  EXPECT_EQ(contents_of("sorted.txt"), "a\nb\n");

  const auto last_start = [] { return batch::read_journal("words.journal").jobs.back().start; };
  const auto first = last_start();
  EXPECT_EQ(main(), 0);
  EXPECT_EQ(last_start(), first);

  std::filesystem::remove("sorted.txt");
  EXPECT_EQ(main(), 0);
  EXPECT_EQ(contents_of("sorted.txt"), "a\nb\n");
}

}  // namespace docs::batches
