#include <nlohmann/json.hpp>

#include "setsuna/formats/msgpack_writer.hpp"
#include "setsuna/formats/objects.hpp"
#include "setsuna/record/json.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

using Json = nlohmann::ordered_json;

Json random_value(std::mt19937& random) {
  const auto wide = static_cast<int64_t>(uint64_t{random()} << 32U | random()) >> random() % 64;
  switch (random() % 9) {
    case 0: return nullptr;
    case 1: return random() % 2 == 0;
    case 2: return wide;
    case 3: return static_cast<uint64_t>(wide);
    case 4: return static_cast<double>(random()) + 0.1;
    case 5: return {{"in", {wide, "x"}}};
    default: break;
  }
  std::string text(random() % 40, 'x');
  if (random() % 3 == 0)
    text.insert(random() % (text.size() + 1),
                std::array{"\"", "\\", "\n", "é", "\x1f", "\x7f"}[random() % 6]);
  return text;
}

Json random_record(std::mt19937& random) {
  return {{"a", random_value(random)},
          {random() % 8 == 0 ? "a longer name than most" : "b", random_value(random)}};
}

std::string pack(const Json& value) {
  std::string bytes;
  Json::to_msgpack(value, bytes);
  return bytes;
}

Json last_of(Collector& records) {
  const Batch batch = records.take().back();
  std::string text;
  JsonRecordWriter().append(text, {batch.columns, batch.view(), batch.view().size() - 1});
  return Json::parse(text);
}

TEST(MessagePack, IsReadAndWrittenAsAnotherLibraryDoes) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const Json record = random_record(random);
    Collector records(max_columns);
    read_msgpack_objects(pack(record), 0, records);
    const Batch batch = Collector(records).take().at(0);
    ASSERT_EQ(last_of(records), record);

    std::string entry;
    msgpack::EntryWriter().append(entry, EventTime(7s + 9ns), {batch.columns, batch.view(), 0});
    msgpack::Reader reader(entry.data());
    ASSERT_EQ(reader.next().number, 2);
    ASSERT_EQ(reader.next().event_time(), EventTime(7s + 9ns));
    ASSERT_EQ(Json::from_msgpack(reader.skip()), record);
  }
}

TEST(MessagePack, TheShortcutAgreesAndStaysInsideAnyBytes) {
  std::mt19937 random(2);
  int taken = 0;
  for (int round = 0; round < 5000; ++round) {
    Collector quick(max_columns);
    read_msgpack_objects(pack({{"a", 0}, {"b", 0}}), 0, quick);
    std::string text = pack(random_record(random)) + std::string(random() % 20, '\0');
    if (random() % 2 == 0) text[random() % text.size()] = static_cast<char>(random());
    if (random() % 4 == 0) text.resize(random() % text.size());
    // With nothing after it, for AddressSanitizer.
    const std::vector<char> bytes(text.begin(), text.end());
    const size_t size = read_msgpack_row({bytes.data(), bytes.size()}, quick);
    if (size == 0) continue;
    ++taken;
    quick.end_row();
    Collector slow(max_columns);
    ASSERT_EQ(read_msgpack_objects(text.substr(0, size), 0, slow), 1);
    ASSERT_EQ(last_of(quick), last_of(slow));
  }
  EXPECT_GT(taken, 500);
}

}  // namespace
}  // namespace setsuna
