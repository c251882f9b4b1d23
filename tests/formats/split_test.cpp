#include "setsuna/formats/format.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

/// Collects records as their fields with `|` between.
class Fields final : public BatchSink {
 public:
  bool accept(Batch batch) override {
    for (uint32_t record = 0; record < batch.view().size(); ++record) {
      Texts fields;
      for (size_t i = 0; i < batch.columns->size(); ++i)
        fields.emplace_back(batch.view().field(record, i).text);
      records.push_back(join(fields, "|"));
    }
    return true;
  }

  Texts records;
  InputCounters counters;
};

/// The records, then the first line of any error.
Texts read(std::string_view bytes, const FormatSettings& settings = {}, size_t piece = SIZE_MAX) {
  Fields sink;
  const auto format = make_format(settings, sink.counters);
  try {
    for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size()))) {
      format->read(bytes.substr(0, piece), start_time, sink);
    }
    format->end(Format::Ending::complete, start_time, sink);
  } catch (const Error& error) {
    sink.records.push_back(split(error.what(), "\n")[0]);
  }
  return sink.records;
}

TEST(Split, TakesRunsOfBlanksAsOneSeparator) {
  EXPECT_THAT(read(" a \t b\t\nc d\n"), ElementsAre("a|b", "c|d"));
}

TEST(Split, IgnoresHowTheFileWasSaved) {
  EXPECT_THAT(read("\xEF\xBB\xBF"
                   "a b\r\n\r\n  \t\nc d"),
              ElementsAre("a|b", "c|d"));
}

TEST(Split, TakesTheSeparatorLiterally) {
  EXPECT_THAT(read("a b.c..d.\n", {.separator = "."}), ElementsAre("a b|c|d"));
  EXPECT_THAT(read("a::b:c::::d\n", {.separator = "::"}), ElementsAre("a|b:c|d"));
  EXPECT_THAT(read(",a,,b,\n", {.separator = ",", .keep_empty_fields = true}),
              ElementsAre("|a||b|"));
}

TEST(Split, KeepsARowOfEmptyFieldsBetweenTabs) {
  EXPECT_THAT(read("a\tb\n\t\n\n", {.separator = "\t", .keep_empty_fields = true}),
              ElementsAre("a|b", "|"));
}

TEST(Split, LetsTheLastColumnTakeTheRest) {
  EXPECT_THAT(read("1 a  b \t c \n2\n", {.columns = parse_columns("n text...")}),
              ElementsAre("1|a  b \t c", "2|"));
}

TEST(Split, CountsBlankLinesInTheOffset) {
  EXPECT_THAT(read("title\n\na b c\n1 2\n", {.offset = 3}), ElementsAre("1|2"));
}

TEST(Split, StopsAtAWrongCountAfterHandingOverWhatCameBefore) {
  EXPECT_THAT(read("a b\n\nc d e\nf g\n"),
              ElementsAre("a|b", "line 3: it has 3 fields, but the first record has 2"));
  EXPECT_THAT(read("a\n", {.columns = parse_columns("x y")}),
              ElementsAre("line 1: it has 1 field, but -column names 2"));
  EXPECT_THAT(read("a b\nc\nd e\n", {.skip_bad_records = true}), ElementsAre("a|b", "d|e"));
}

TEST(Split, RefusesWhatIsPastItsLimits) {
  const std::string huge = "a\n" + std::string(17UL << 20, 'x') + "\nb\n";
  EXPECT_THAT(read(huge, {}, 1UL << 20),
              ElementsAre("a", "line 2: it is longer than the limit of 16 MiB"));
  EXPECT_THAT(read(huge, {.skip_bad_records = true}, 1UL << 20), ElementsAre("a", "b"));
  EXPECT_THAT(read(join(Texts(1001, "a"), " ")),
              ElementsAre("line 1: it has 1001 fields, but the limit is 1000"));
}

TEST(Split, NamesASavedFormThatItCannotRead) {
  EXPECT_THAT(read("a b\rc d\r"), ElementsAre("the input's lines end in CR alone"));
  EXPECT_THAT(read("\xFF\xFEx"), ElementsAre("the input is UTF-16"));
}

TEST(Split, EndsARecordAtAPause) {
  Fields sink;
  const auto format = make_format({.separator = ",", .by_pause = true}, sink.counters);
  EXPECT_FALSE(format->patience());
  format->read("a,b\r\nc", start_time, sink);
  format->read("d\n", start_time, sink);
  format->waited(60ms, start_time, sink);
  EXPECT_EQ(format->patience(), 40ms);
  EXPECT_THAT(sink.records, IsEmpty());
  format->waited(40ms, start_time, sink);
  format->read("e\nf\ng", start_time, sink);
  format->end(Format::Ending::complete, start_time, sink);
  EXPECT_THAT(sink.records, ElementsAre("a|b|cd", "e|f|g"));
}

TEST(Split, RefusesColumnNamesThatCouldNotBeQueried) {
  EXPECT_THAT(error_of([] { parse_columns("a A"); }), HasSubstr("twice"));
  EXPECT_THAT(error_of([] { parse_columns("a... b"); }), HasSubstr("only the last"));
  EXPECT_THAT(error_of([] { parse_columns("c_time"); }), HasSubstr("of its own"));
}

TEST(Split, GivesTheFieldsThatWereJoinedHoweverTheBytesAreCut) {
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    const FormatSettings settings{.separator = dice.pick({"", ",", "::"}),
                                  .keep_empty_fields = dice.one_in(2)};
    const auto gap = [&](int least) {
      std::string text;
      for (int n = least + (settings.keep_empty_fields ? 0 : dice.below(3) * dice.below(40)); n > 0;
           --n) {
        text += settings.separator.empty() ? dice.pick({" ", "\t"}) : settings.separator;
      }
      return text;
    };
    const int columns = 1 + dice.below(12);
    std::string bytes;
    Texts expected;
    for (int record = 0; record < 20; ++record) {
      Texts fields;
      for (int column = 0; column < columns; ++column) {
        const int least = settings.keep_empty_fields && column != columns / 2 ? 0 : 1;
        fields.emplace_back(least + dice.below(dice.one_in(8) ? 150 : 4), 'a' + dice.below(26));
        bytes += gap(column == 0 ? 0 : 1) + fields.back();
      }
      bytes += gap(0) + dice.pick({"\n", "\r\n"});
      expected.push_back(join(fields, "|"));
    }
    FormatSettings with_rest = settings;
    with_rest.columns = parse_columns("a b rest...");
    ASSERT_EQ(read(bytes, with_rest), read(bytes, with_rest, 1)) << seed;
    ASSERT_EQ(read(bytes, settings), expected) << seed;
    ASSERT_EQ(read(bytes, settings, 1 + dice.below(200)), expected) << seed;
  }
}

}  // namespace
}  // namespace setsuna
