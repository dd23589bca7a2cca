#include "docs/page.hpp"

namespace docs::readme {

#include "README/weft.defs"

TEST(DocsReadme, FirstExamplePrintsWhatItSays) { expect_prints("README/weft.output", main); }

}  // namespace docs::readme
