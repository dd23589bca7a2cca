#include <gmock/gmock.h>

#include "cli/inputs.hpp"
#include "cli/path_names.hpp"
#include "cli/sandbox.hpp"

namespace weft::cli {
namespace {

using testing::HasSubstr;
using Rows = std::vector<Row>;

class Tables : public testing::Test {
 protected:
  // The header, if there is one, and then the rows.
  Rows read(std::string_view text, const TableFormat& format) {
    Inputs inputs({{.path = sandbox_.write("t", text)}}, format, false);
    const std::optional<std::uint64_t> total = inputs.check();
    Rows rows;
    while (std::optional<Row> row = inputs.next()) rows.push_back(std::move(*row));
    EXPECT_EQ(total, rows.size());
    if (format.header) rows.insert(rows.begin(), inputs.names());
    return rows;
  }

  std::string refusal(std::string_view text, const TableFormat& format) {
    return refusal_of([&] { return read(text, format); });
  }

  const TableFormat csv_{.csv = true, .header = true};

 private:
  Sandbox sandbox_;
};

TEST_F(Tables, CsvAsPeopleSaveItReadsLikeTheCleanFile) {
  const Rows clean{{"id", "name"}, {"1", "Ann Lee"}, {"2", "Bo"}};
  for (const char* const text : {
           "id,name\n1,Ann Lee\n2,Bo\n",
           "id,name\n1,Ann Lee\n2,Bo",
           "\xEF\xBB\xBFid,name\r\n1,Ann Lee\r\n2,Bo\r\n",
           "id,name\r1,Ann Lee\r2,Bo\r",
           "id,name\n1,Ann Lee\r\n2,Bo\n",
           "\"id\",\"name\"\n\"1\",\"Ann Lee\"\n\"2\",\"Bo\"\n",
           "\n;\nid;name\n\n1;Ann Lee\n;\n2;Bo\n\n",
           "id\tname\n1\tAnn Lee\n2\tBo\n",
           "sep=|\nid|name\n1|Ann Lee\n2|Bo\n",
           "id, name ,,\n1, Ann Lee ,,\n2, \"Bo\",,\n,,,\n",
       }) {
    EXPECT_EQ(read(text, csv_), clean) << text;
  }
}

TEST_F(Tables, QuotedCellsKeepTheirSeparatorsQuotesAndLines) {
  EXPECT_EQ(read("a;b\r\n\"x;\r\n\r\ny\";\" 1,5\"\"\"\r\n", csv_),
            (Rows{{"a", "b"}, {"x;\n\ny", " 1,5\""}}));
}

TEST_F(Tables, ABadTableIsRefusedWithItsLineAndCause) {
  EXPECT_THAT(refusal("a,b\n1,2\n3\n", csv_),
              HasSubstr("t:3: the row has 1 cell but the header has 2"));
  EXPECT_THAT(refusal("Title\na,b\n", csv_), HasSubstr("t:2: the row has 2 cells"));
  EXPECT_THAT(refusal("a,b\n1,\"2\n3,4\n", csv_), HasSubstr("t:2: a quote opens here"));
  EXPECT_THAT(refusal("a,b\n1,2\"\n", csv_), HasSubstr("t:2: a misplaced quote"));
  EXPECT_THAT(refusal("", csv_), HasSubstr("t is empty"));
  EXPECT_THAT(refusal("a,a\n", csv_), HasSubstr("t:1: two columns are named 'a'"));
  EXPECT_THAT(refusal(std::string_view("\xFF\xFE"
                                       "a\0\n\0",
                                       6),
                      csv_),
              HasSubstr("UTF-16"));
}

TEST_F(Tables, WhatCouldBeReadTwoWaysIsRefusedWithTheFlagThatDecides) {
  EXPECT_THAT(refusal("a\rb\r", {}), HasSubstr("-d '\\r'"));
  EXPECT_THAT(refusal("1;2\n", {.csv = true}), HasSubstr("--colsep ';'"));
  EXPECT_EQ(read("1;2\n", {.column_separator = ",", .csv = true}), (Rows{{"1;2"}}));
  EXPECT_THAT(refusal("1,\"2\"\n", {.column_separator = ","}), HasSubstr("Add --csv"));
  EXPECT_EQ(read("1,\"2\"\n", {.column_separator = "[,]"}), (Rows{{"1", "\"2\""}}));
  EXPECT_THAT(refusal("a|b\n", {.column_separator = "|"}), HasSubstr("regular expression"));
}

TEST_F(Tables, SplitColumnsSurviveWindowsAndBytesThatAreNotUtf8) {
  EXPECT_EQ(read("\xEF\xBB\xBF"
                 "a\tb\r\n\r\n\xE9\t2\r\n",
                 {.header = true}),
            (Rows{{"a", "b"}, {"\xE9", "2"}}));
}

TEST_F(Tables, LinesLoseTheirCarriageReturnsOnlyInAWindowsFile) {
  EXPECT_EQ(read("\xEF\xBB\xBF"
                 "a\r\nb\r\n",
                 {}),
            (Rows{{"a"}, {"b"}}));
  EXPECT_EQ(read("a\nIcon\r\n", {}), (Rows{{"a"}, {"Icon\r"}}));
  EXPECT_EQ(read("a\r\n", {.delimiter = "\n"}), (Rows{{"a\r"}}));
}

TEST_F(Tables, ADelimiterIsFoundAcrossTwoReads) {
  const std::string first((std::size_t{64} * 1024) - 1, 'x');
  EXPECT_EQ(read(first + "<>b", {.delimiter = "<>"}), (Rows{{first}, {"b"}}));
}

TEST(Limits, AnEndlessLineIsRefused) {
  Inputs inputs({{.path = "/dev/zero"}}, {}, false);
  EXPECT_THAT(refusal_of([&] { return inputs.next(); }), HasSubstr(":1: the line is longer than"));
}

TEST(PathNames, DifferentValuesGiveDifferentIdsThatStayInTheirFolder) {
  EXPECT_EQ(id_from_values(Row{"0.1", "adam"}), "0.1_adam");
  EXPECT_EQ(id_from_values(Row{"my_file.txt"}), "my_file.txt");
  EXPECT_EQ(id_from_values(Row{"../a b"}), "%2E.%2Fa%20b");
  EXPECT_NE(id_from_values(Row{"a_b", "c"}), id_from_values(Row{"a", "b_c"}));
  const std::string long_value(1000, 'x');
  EXPECT_LE(id_from_values(Row{long_value}).size(), 160);
  EXPECT_NE(id_from_values(Row{long_value + 'a'}), id_from_values(Row{long_value + 'b'}));
  EXPECT_EQ(results_folder({}, Row{"..", "a/b"}), "1/\\../2/a\\_b");
}

}  // namespace
}  // namespace weft::cli
