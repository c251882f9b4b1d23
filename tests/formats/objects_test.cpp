#include "setsuna/formats/objects.hpp"

#include "setsuna/formats/form.hpp"
#include "setsuna/formats/msgpack.hpp"
#include "setsuna/record/json.hpp"
#include "support/support.hpp"

namespace setsuna {
namespace {

using namespace std::string_literals;

Texts as_json(Collector& records) {
  Texts lines;
  JsonRecordWriter writer;
  for (const Batch& batch : records.take()) {
    for (uint32_t i = 0; i < batch.view().size(); ++i)
      writer.append(lines.emplace_back(), {batch.columns, batch.view(), i});
  }
  return lines;
}

Texts from_json(std::string body) {
  Collector records(max_columns);
  read_json_objects(body, 0, records);
  return as_json(records);
}

Texts from_msgpack(const std::string& body) {
  Collector records(max_columns);
  read_msgpack_objects(body, 0, records);
  return as_json(records);
}

TEST(JsonObjects, KeepTheirOwnKeysInTheBatchesThatTheyShare) {
  for (int seed = 0; seed < 50; ++seed) {
    Dice dice(seed);
    Texts objects;
    for (const int keys = 2 + 3 * seed; objects.size() < 300;) {
      Texts members{R"("n":)" + std::to_string(objects.size())};
      for (int key = dice.below(keys); key < keys; key += 1 + dice.below(keys)) {
        members.push_back(fmt::format(R"("{}{}":{})", dice.one_in(99) ? "K" : "k", key,
                                      dice.pick({"1", "null", R"("")", R"("text")", "[1]"})));
      }
      if (dice.one_in(99)) std::ranges::reverse(members);
      objects.insert(objects.end(), dice.one_in(50) ? 20 : 1, "{" + join(members, ",") + "}");
    }
    ASSERT_EQ(from_json(join(objects, "\n")), objects) << seed;
  }
}

TEST(JsonObjects, OfKindsThatTakeTurnsShareABatchOnceTheirKeysAreKnown) {
  std::string body;
  for (int i = 0; i < 500; ++i) body += fmt::format(R"({{"kind":1,"a{0}":1,"b{0}":1}})", i % 12);
  Collector records(max_columns);
  read_json_objects(body, 0, records);
  EXPECT_EQ(records.take().size(), 12);
  read_json_objects(body, 0, records);
  EXPECT_EQ(records.take().size(), 1);
}

TEST(JsonObjects, ComeAloneInArraysOrOneToALine) {
  for (const char* body :
       {R"([{"a":1},{"b":2}])", "{\"a\":1}\r\n\r\n{\"b\":2}\r\n",
        "\xEF\xBB\xBF{\n \"a\": 1\n}{\"b\":2}", R"([{"a":1},{}] [{"b":2}] [])"}) {
    EXPECT_THAT(from_json(body), ElementsAre(R"({"a":1})", R"({"b":2})")) << body;
  }
}

TEST(JsonObjects, KeepTypesAndEveryDigit) {
  const std::string record =
      R"({"n":1.10,"big":123456789012345678901234567890,"e":-1E+400,"t":true,"z":null,"s":"1\n","o":{"a":[1,"[",[],{}]}})";
  EXPECT_THAT(from_json(record), ElementsAre(record));
}

TEST(JsonObjects, AreRefusedWithTheRecordsNumber) {
  for (const char* second : {R"({"a":)", R"({"a":1)", R"({"a":01})", R"({"a":tru})", R"({"a":1,})",
                             R"({"a" 1})", R"({"a":[1 2]})", R"({"a":{"b":x}})", R"({"a":"\x"})",
                             "5", "[5]", "]", "}", "junk", R"({"a":1])", R"("a)", ","}) {
    EXPECT_THAT(error_of([&] { from_json("{\"a\":1}\n"s + second); }), HasSubstr("JSON record"))
        << second;
  }
  EXPECT_THAT(error_of([] { from_json("{\"a\":1}\n[5]"); }),
              HasSubstr("record 2: it is not an object"));
}

TEST(JsonObjects, HaveALimitOfNesting) {
  const auto nested = [](size_t depth) {
    return "{\"a\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(from_json(nested(64)).size(), 1);
  EXPECT_THAT(error_of([&] { from_json(nested(65)); }), HasSubstr("limit of 64"));
  EXPECT_THAT(error_of([&] { from_json(nested(100'000)); }), HasSubstr("limit of 64"));
}

TEST(MsgpackObjects, KeepTypes) {
  EXPECT_THAT(
      from_msgpack("\x86\xA1"
                   "a\xD1\xFF\x00\xA1"
                   "b\xCF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xA1"
                   "c\xCA\x3D\xCC\xCC\xCD"
                   "\x01\xC4\x01x\xA1n\x92\xC0\x81\xA1k\xC3\xA1z\xE0"s),
      ElementsAre(
          R"({"a":-256,"b":18446744073709551615,"c":0.1,"1":"x","n":[null,{"k":true}],"z":-32})"));
  EXPECT_THAT(error_of([] { from_msgpack("\x81\xA1x"); }), HasSubstr("cut short"));
}

TEST(MsgpackFramer, FindsTheEndWhereverTheBytesAreCut) {
  const std::string value = "\x94\x00\xCD\x01\x02\xDA\x00\x02no\x92\x90\xDE\x00\x01\xA0\xD5\x01xy"s;
  const std::string bytes = value + "\x01";
  msgpack::Framer framer;
  for (size_t size = 0; size < value.size(); ++size)
    EXPECT_EQ(framer.measure(bytes.substr(0, size)), std::nullopt) << size;
  EXPECT_EQ(framer.measure(bytes), value.size());
  EXPECT_EQ(framer.measure("\x01"), 1);
}

TEST(MsgpackFramer, RefusesByWhatIsDeclared) {
  const auto refusal = [](const std::string& bytes) {
    return error_of([&] { msgpack::Framer().measure(bytes); });
  };
  EXPECT_THAT(refusal("\xDB\x7F\xFF\xFF\xFF"), HasSubstr("32 MiB"));
  EXPECT_THAT(refusal("\xDD\x7F\xFF\xFF\xFF"), HasSubstr("32 MiB"));
  EXPECT_EQ(refusal(std::string(64, '\x91')), "no error");
  EXPECT_THAT(refusal(std::string(65, '\x91')), HasSubstr("limit of 64"));
}

TEST(Objects, SurviveAnyDamage) {
  const Texts bodies{
      R"([{"a":1.5,"b":{"c":[true,null,"x\u00e9"]}},{"a":"z"}])"
      "\n"
      R"({"d":-2})",
      "\x92\x82\xA1x\xCB\x3F\xF8\0\0\0\0\0\0\xA1y\x81\xA1z\x92\xC3\xD9\x02hi\x81\xA1x\xC0"s};
  Dice dice(5);
  int accepted = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string body = bodies[i % 2];
    for (int n = 1 + dice.below(3); n > 0; --n)
      body[dice.below(body.size())] =
          dice.one_in(2) ? body[dice.below(body.size())] : static_cast<char>(dice.below(256));
    Texts records;
    error_of([&] { records = i % 2 == 0 ? from_json(body) : from_msgpack(body); });
    // Whatever is accepted is printed as JSON that reads back the same.
    for (const std::string& record : records)
      ASSERT_EQ(error_of([&] { from_json(record); }), "no error") << body;
    accepted += records.empty() ? 0 : 1;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Form, IsDecodedInOrder) {
  Form form;
  read_form("b=x+y%26%e6%99%82&&a=100%&c=1=2&d", form);
  EXPECT_EQ(form, (Form{{"b", "x y&時"}, {"a", "100%"}, {"c", "1=2"}, {"d", ""}}));
}

}  // namespace
}  // namespace setsuna
