#include <nlohmann/json.hpp>

#include "setsuna/record/csv.hpp"
#include "setsuna/record/json.hpp"
#include "setsuna/record/timestamp.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

Batch batch_of(const Texts& fields) {
  BatchBuilder builder;
  Columns names;
  for (const std::string& field : fields) {
    builder.add(field);
    names.push_back(fmt::format("C{}", names.size()));
  }
  builder.end_record(start_time);
  return builder.finish(std::make_shared<Columns>(names));
}

std::string written(void (*append)(std::string&, const Record&), const Texts& fields) {
  const Batch batch = batch_of(fields);
  std::string out;
  append(out, {batch.columns, batch.view(), 0});
  return out;
}

TEST(Batch, KeepsFieldsOnBothSidesOfTheNarrowLimit) {
  for (const size_t size : {0UL, 65'533UL, 65'534UL, 200'000UL}) {
    const Texts fields{"a", std::string(size, 'x'), "", "z"};
    const Batch batch = batch_of(fields);
    for (size_t i = 0; i < fields.size(); ++i) EXPECT_EQ(batch.view().field(0, i).text, fields[i]);
    EXPECT_EQ(batch.view().time(0), start_time);
  }
}

TEST(Batch, KeepsATimeForEachRecord) {
  const Batch batch = make_batch({"A"}, {{0s, "a"}, {0s, "b"}, {5s, "c"}});
  EXPECT_EQ(batch.view().time(1), start_time);
  EXPECT_EQ(batch.view().time(2), start_time + 5s);
}

TEST(Batch, WithAnyByteDamagedIsUnsoundOrStaysWithinItself) {
  const Batch batch = make_batch({"A", "B"}, {{0s, "x #12"}, {1s, "~ yz"}});
  ASSERT_TRUE(batch.view().is_sound(batch.bytes.size()));
  for (size_t bit = 0; bit < 8 * batch.bytes.size(); ++bit) {
    std::string bytes = batch.bytes;
    bytes[bit / 8] ^= static_cast<char>(1U << (bit % 8));
    const BatchView view(bytes.data());
    for (uint32_t record = 0; view.is_sound(bytes.size()) && record < view.size(); ++record) {
      view.for_each_field(record, [&](size_t /*column*/, Field field) {
        EXPECT_LE(field.text.size(), bytes.data() + bytes.size() - field.text.data()) << bit;
        EXPECT_LE(field.type, FieldType::absent) << bit;
      });
    }
  }
}

TEST(Json, IsValidWhateverTheBytes) {
  const auto append = [](std::string& out, const Record& record) {
    JsonRecordWriter().append(out, record);
  };
  EXPECT_EQ(written(append, {"a\"b\\", std::string("\0\t\x1b", 3), "時", "\xff!\xe6\x99"}),
            R"({"C0":"a\"b\\","C1":"\u0000\t\u001b","C2":"時","C3":"�!�"})");
}

TEST(Json, SpellsAndReadsStringsAsALibraryDoes) {
  Dice dice(7);
  for (int i = 0; i < 5000; ++i) {
    std::string text;
    for (int n = dice.below(12); n > 0; --n) {
      text += dice.one_in(3) ? std::string(1, static_cast<char>(dice.below(128)))
                             : dice.pick({"a", "seven b", "\"", "\\", "\n", "é", "°", "😀"});
    }
    std::string json;
    append_json(json, text);
    ASSERT_EQ(json, nlohmann::json(text).dump());
    ASSERT_EQ(scan_json_string(json.substr(1) + ",\"").size, json.size() - 2) << json;
    json = nlohmann::json(text).dump(-1, ' ', true);
    std::string back;
    ASSERT_TRUE(unescape_json(json.substr(1, json.size() - 2), back));
    ASSERT_EQ(back, text);
  }
}

TEST(Csv, QuotesOnlyWhatNeedsIt) {
  EXPECT_EQ(written(append_csv, {"-5", "a,b", "say \"hi\"", "", "-x"}),
            R"(-5,"a,b","say ""hi""",,-x)");
  EXPECT_EQ(written(append_csv, {"--help"}), R"("--help")");
  EXPECT_EQ(written(append_csv, {"-"}), R"("-")");
}

TEST(Timestamp, ReadsBackWhatWasWritten) {
  TimestampWriter writer;
  EXPECT_EQ(writer.write(start_time), "2027-01-02 09:13:20.696");
  Dice dice(2);
  for (int i = 0; i < 2000; ++i) {
    const Instant time =
        start_time + (dice.below(200'000) - 100'000) * 24h + Duration(dice.below(86'400'000));
    ASSERT_EQ(parse_timestamp(writer.write(time)), time);
  }
}

}  // namespace
}  // namespace setsuna
