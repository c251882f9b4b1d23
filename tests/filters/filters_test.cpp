#include "setsuna/base/host.hpp"
#include "support/daemon.hpp"

namespace setsuna {
namespace {

std::string filtered(const std::string& keys, const std::string& records,
                     const std::string& more = "") {
  return Daemon("<filter> | type " + keys + " | </filter>" + print_all() + more)
      .send("a.b", records);
}

std::string errors() { return " | <label @ERROR>" + mark("bad") + print_all() + " | </label>"; }

TEST(Filters, WriteFields) {
  EXPECT_EQ(filtered("include_tag", "{'n':1}"), "{'n':1,'tag':'a.b'}");
  EXPECT_EQ(filtered("set | key N | value a b", "{'n':1,'m':2}"), "{'n':'a b','m':2}");
  EXPECT_EQ(filtered("set | key h | value_hostname", "{'n':1}"),
            "{'n':1,'h':'" + host_name() + "'}");
  EXPECT_EQ(filtered("include_time | timezone Asia/Tokyo", "{'n':1}"),
            "{'n':1,'time':'2027-01-02T18:13:20.696+09:00'}");
  EXPECT_EQ(filtered("include_time | key n | format %s", "{'n':1}"), "{'n':1798881200}");
}

TEST(Filters, WriteFractionsAsRubyDoes) {
  EXPECT_EQ(filtered("include_time | format %S.%L %6N %%L", "{'n':1}"),
            "{'n':1,'time':'20.696 696000 %L'}");
}

TEST(Filters, WhereDropsEventsOnlyIfItNamesThem) {
  const auto events = [](const std::string& open, const std::string& close) {
    return Daemon(open + " | type where | condition n > 0 | " + close +
                  " | <stream s> | <rule> | </rule> | </stream> | <match alert.**> | type stdout | "
                  "</match>")
        .send("a", "{'n':1}");
  };
  EXPECT_NE(events("<filter>", "</filter>"), "");
  EXPECT_EQ(events("<filter alert.**>", "</filter>"), "");
  EXPECT_EQ(events("<match alert.s> | <filter>", "</filter> | </match>"), "");
}

TEST(Filters, AnOpenQuoteCostsOnlyItsOwnRecord) {
  EXPECT_EQ(filtered("parse | key m | format csv | column a b", R"({'m':'1,\'x'} {'m':'2,y'})"),
            R"({'m':'1,\'x'} {'m':'2,y','A':'2','B':'y'})");
  EXPECT_THROW(filtered("parse | format tsv", "{'n':1}"), Error);
}

TEST(Filters, AFailedRecordKeepsItsOwnError) {
  EXPECT_THAT(filtered("parse | format json", "{'message':'x','error':'mine'}", errors()),
              testing::HasSubstr("'error':'mine','error_2':'cannot parse"));
}

TEST(Filters, ACommaInACellDoesNotChangeTheSeparator) {
  const std::string path = write_file("tabs.csv", "host\towner | web1\tDoe, Jane");
  EXPECT_EQ(filtered("enrich | path " + path, "{'host':'web1'}"),
            "{'host':'web1','owner':'Doe, Jane'}");
  EXPECT_THROW(filtered("enrich | path " + path + " | lock_file " + path, "{'n':1}"), Error);
}

TEST(Filters, RemoveAndRename) {
  EXPECT_EQ(filtered("remove | key a, B | key z", "{'a':1,'b':2,'c':3} {'a':1}"), "{'c':3} {}");
  EXPECT_EQ(filtered("rename | key a | to b", "{'a':1,'c':3}"), "{'b':1,'c':3}");
  EXPECT_EQ(filtered("rename | key a | to b", "{'a':1,'b':2} {'b':3} {'a':4} {'c':5}"),
            "{'b':1} {'b':3} {'b':4} {'c':5}");
}

TEST(Filters, Retag) {
  const auto tag = [](const std::string& keys) {
    return filtered("retag | " + keys + " | </filter> | <filter> | type include_tag | key n",
                    "{'n':1}");
  };
  EXPECT_EQ(tag("tag x.${tag}.y"), "{'n':'x.a.b.y'}");
  EXPECT_EQ(tag("remove_prefix a | add_prefix z."), "{'n':'z.b'}");
  EXPECT_EQ(tag("remove_prefix a.b | add_prefix z"), "{'n':'z'}");
  EXPECT_EQ(tag("remove_prefix a.b"), "{'n':'a.b'}");
  EXPECT_THROW(tag("tag ${tag_parts[0]}"), Error);
  EXPECT_EQ(tag("remove_prefix a.bc"), "{'n':'a.b'}");
}

TEST(Where, PassesTheRecordsForWhichItHolds) {
  const std::string records = "{'n':'9','u':{'id':1}} {'n':10,'s':'ab'} {'s':'b'}";
  EXPECT_EQ(filtered("where | condition N > 9", records), "{'n':10,'s':'ab'}");
  EXPECT_EQ(filtered("where | condition n is null or u.id = 1", records),
            "{'n':'9','u':{'id':1}} {'s':'b'}");
  EXPECT_EQ(filtered("where | condition s like '%b' | condition :n < 99", records),
            "{'n':10,'s':'ab'}");
}

TEST(Where, LosesNoRecordOnWhichItFails) {
  const std::string keys = "where | condition j ->> '$[0]' = 1";
  const std::string records = "{'j':'[1]'} {'j':'oops'} {'j':'[2]'} {'j':'[1,1]'}";
  EXPECT_EQ(filtered(keys, records), "{'j':'[1]'} {'j':'oops'} {'j':'[1,1]'}");
  EXPECT_THAT(filtered(keys, records, errors()),
              HasSubstr("{'j':'oops','error':'the condition failed: malformed JSON','bad':'x'}"));
}

TEST(Parse, AddsWhatAFormatFindsInAField) {
  EXPECT_EQ(filtered("parse | format logfmt",
                     "{'message':'a=1 n=2','n':0} {'n':3} {'message':'b=x','n':4}"),
            "{'message':'a=1 n=2','n':'2','a':'1'} {'n':3} {'message':'b=x','n':4,'b':'x'}");
  EXPECT_EQ(filtered(R"(parse | key m | regex ^(?P<first>\w+)\n(?P<m>.*))", R"({'m':'a\nb\nc\n'})"),
            R"({'m':'b\nc','first':'a'})");
}

TEST(Parse, KeepsTheOrderAroundWhatItCannotRead) {
  const std::string records = R"({'m':'{\"a\":'} {'m':'{\"a\":1}'} {'m':'no'})";
  EXPECT_EQ(filtered("parse | key m | format json", records),
            R"({'m':'{\'a\':'} {'m':'{\'a\':1}','a':1} {'m':'no'})");
  EXPECT_THAT(filtered("parse | key m | format json", records, errors()),
              HasSubstr("{'m':'no','error':'cannot parse m: it is not a JSON object','bad':'x'}"));
}

std::string enriched(const std::string& keys, const std::string& records) {
  write_file("hosts.csv", "Host,dc,team,tier | a,x,red,live | a,y,blue,test |  7 ,x ,\"g,h\",live");
  return filtered("enrich | path hosts.csv | " + keys, records);
}

TEST(Enrich, MatchesByTheColumnsThatBothHave) {
  EXPECT_EQ(
      enriched("", "{'host':'a'} {'host':'a','dc':'y'} {'host':'z'} {'n':1} {'host':7,'dc':null}"),
      "{'host':'a','dc':'x','team':'red','tier':'live'} "
      "{'host':'a','dc':'y','team':'blue','tier':'test'} "
      "{'host':'z'} {'n':1} {'host':7,'dc':null,'team':'g,h','tier':'live'}");
}

TEST(Enrich, NeverOverwrites) {
  EXPECT_EQ(enriched("key host", "{'host':'a','team':'own'} {'team':'red'}"),
            "{'host':'a','team':'own','dc':'x','tier':'live'} {'team':'red'}");
}

TEST(Enrich, AddsTheColumnsOfTheFirstCriterionThatFitsTheRow) {
  const std::string criteria = R"(criteria {"key":{"tier":"test"},
                                            "values":["team"]} | criteria {"key":{"team":"blue"},"values":[]})";
  EXPECT_EQ(enriched(criteria, "{'dc':'y'} {'dc':'x'}"),
            "{'dc':'y','team':'blue'} {'dc':'x','Host':'a','team':'red','tier':'live'}");
}

TEST(Enrich, SearchesAFoldersFilesInOrder) {
  write_file("tables/b.csv", "k;v | 1;late | 2;b");
  write_file("tables/a.CSV", "k,w | 1,early");
  write_file("tables/deep/c.csv", "k;v | 3;c");
  write_file("tables/notes.txt", "k,v | 4,no");
  EXPECT_EQ(filtered("enrich | path tables", "{'k':1} {'k':2} {'k':3} {'k':4}"),
            "{'k':1,'w':'early'} {'k':2,'v':'b'} {'k':3,'v':'c'} {'k':4}");
}

TEST(Enrich, AgreesWithASearchOfRandomRows) {
  Dice dice(6);
  const auto random_row = [&] {
    return Texts{std::to_string(dice.below(30)), std::to_string(dice.below(30))};
  };
  std::vector<Texts> rows(300);
  std::string csv = "a,b,n";
  for (size_t n = 0; n < rows.size(); ++n)
    csv += fmt::format(" | {},{}", join(rows[n] = random_row(), ","), n);
  write_file("random.csv", csv);
  std::string records;
  Texts expected;
  for (int i = 0; i < 500; ++i) {
    const Texts key = random_row();
    const auto row = std::ranges::find(rows, key);
    const std::string start = fmt::format("{{'a':{},'b':{}", key[0], key[1]);
    records += start + "}";
    expected.push_back(start +
                       (row == rows.end() ? "}" : fmt::format(",'n':'{}'}}", row - rows.begin())));
  }
  EXPECT_EQ(filtered("enrich | path random.csv", records), join(expected, " "));
}

}  // namespace
}  // namespace setsuna
