#include "support/reading.hpp"

namespace setsuna {
namespace {

TEST(Json, ReadsALineTheSameWhateverCameBefore) {
  const Texts firsts{R"({"a":"x", "bb" : -1.5e3,"c":true,"é":null })",
                     R"({"a":{"b":[1,"x\n",{}],"c":{"d":null}},"e\t":"\"\u00e9\\","f":[]})",
                     R"({"a": [ {"b": "x y", "c" : 2} , true ], "d": {"e":"é"},"f": { } })"};
  const FormatSettings quietly{.name = "json", .on_bad_record = [](auto...) {}};
  Dice dice(5);
  for (int i = 0; i < 20'000; ++i) {
    std::string first = dice.pick(firsts);
    std::string line = first;
    for (int changes = dice.below(3); changes > 0; --changes) {
      line.replace(
          dice.below(line.size()), dice.below(3),
          dice.pick({"",  "\"", "\\", "\\n", "\\/", "\\u0041", "\\ud800",  ",",    "}",  "{", "]",
                     " ", "\t", "\f", "0",   "7",   "é",       "\xC2\x85", "\xFF", "[1]"}));
    }
    const Texts alone = read_in_pieces(quietly, line + "\n", 1000);
    if (alone.size() == 1 && alone[0].starts_with('{') && dice.one_in(2)) first = line;
    Texts after = read_in_pieces(quietly, fmt::format("{}\n{}\n", first, line), 1000);
    after.erase(after.begin());
    ASSERT_EQ(after, alone) << line;
  }
}

// A connection that holds much is taken to be in the middle of a large message.
TEST(Formats, HoldNothingOfARecordThatHasBeenTakenOrRefused) {
  const std::vector<std::pair<FormatSettings, Texts>> cases{
      {{.name = "json"}, {"{\"a\":\n1}", "{\"a\":tru}", R"({"a":"x)", "{\"a\":1,\n{\"b\":2}"}},
      {{.name = "csv", .skip_bad_records = true},
       {"a,b\n1,2", "a,b\n1,\"x\ny\"", "a,b\n1,\"2\",3"}},
      {{.name = "none", .multiline = "^A"}, {"A\nb"}}};
  for (const auto& [settings, texts] : cases) {
    for (const std::string& text : texts)
      EXPECT_EQ(Reading(settings).send(text + "\n").wait(1s).held_bytes(), 0) << text;
  }
}

TEST(Csv, WithLinesThatEndInCrIsRefusedThoughItHasAnLf) {
  for (const char* text : {"a,b\r1,\"x\ny\"\r2,z\r", "a,b\r1,x\r\n"})
    EXPECT_THAT(read_all({.name = "csv"}, text), ElementsAre("the input's lines end in CR alone"));
  EXPECT_THAT(read_all({.name = "csv"}, "a,\"b\rc\"\n1,x\n"), ElementsAre(HasSubstr("'a':'1'")));
}

TEST(Csv, GivesTheSameRecordsHoweverItWasSaved) {
  for (const char* text :
       {"host,Load\na,1\nb,\n", "host;Load\r\na;1\r\nb;",
        "\xEF\xBB\xBF\"host\",\"Load\"\n\"a\",\"1\"\n\"b\",\"\"\n",
        "Load report\n\nhost,Load\na,1\n\n,\nb,\n", "Report,,\n,,\nhost,Load,\na,1,\nb,,\n",
        " host , Load \na, 1\nb, \n", "sep=;\nhost;Load\na;1\nb;\n",
        "host\tLoad\na\t1\nhost\tLoad\nb\t\n", "Hosts, by load\nhost;Load;\na;1;\nb;;\n"}) {
    EXPECT_THAT(read_all({.name = "csv"}, text),
                ElementsAre("{'host':'a','Load':'1'}", "{'host':'b','Load':''}"))
        << text;
  }
}

TEST(Csv, FollowsRfc4180) {
  EXPECT_THAT(read_all({.name = "csv"}, "a,a,\"c,d\"\n\"x\r\n\r\ny\",\"\"\"\", 5\"\n"),
              ElementsAre(R"({'a':'x\r\n\r\ny','a_2':'\'','c,d':' 5\''})"));
  EXPECT_THAT(read_all({.name = "tsv", .columns = parse_columns("a b")}, "1,5\t2\n"),
              ElementsAre("{'A':'1,5','B':'2'}"));
}

TEST(Csv, MayHaveOneColumn) {
  EXPECT_THAT(read_all({.name = "csv"}, "v\n1\n2\n"), ElementsAre("{'v':'1'}", "{'v':'2'}"));
  EXPECT_THAT(Reading({.name = "csv"}).send("v\n1\n").wait(100ms).records,
              ElementsAre("{'v':'1'}"));
}

TEST(Csv, NamesWhatItCannotRead) {
  EXPECT_THAT(read_all({.name = "csv"}, "1,2\n3,4\n"),
              ElementsAre("line 1 has only numbers, so it is no header"));
  EXPECT_THAT(read_all({.name = "csv"}, "a,b\n1,2,3\n"),
              ElementsAre("line 2: it has 3 fields, but the header has 2"));
  EXPECT_THAT(read_all({.name = "csv"}, "a,b\n1,\"2\n3,4\n"),
              ElementsAre(HasSubstr("line 2: a quote that opens here")));
  EXPECT_THAT(read_all({.name = "tsv"}, "a;b\n1;2\n"),
              ElementsAre("line 1 has commas or semicolons, and no tab"));
}

TEST(Json, ComesInLinesSpreadOutOrInAnArray) {
  for (const char* text :
       {"{\"a\":1.10}\n\n{\"b\":{\"c\":\"}\"}}", R"([{"a":1.10},{"b":{"c":"}"}}])",
        R"({"a":1.10} {"b":{"c":"}"}})",
        "[\n  {\n    \"a\": 1.10\n  },\n  {\n    \"b\": {\n      \"c\": \"}\"\n    }\n  }\n]\n",
        "{\n\"a\": 1.10\n}\n{\n\"b\":\n{\n\"c\": \"}\"\n}\n}"}) {
    EXPECT_THAT(read_all({.name = "json"}, text), ElementsAre("{'a':1.10}", "{'b':{'c':'}'}}"))
        << text;
  }
}

TEST(Json, LosesOnlyTheDamagedLine) {
  for (const char* damaged : {R"({"a":)", R"({"a":1,)", R"({"a":"cut)", R"({"a":[{"b":1},)",
                              R"({"a":x})", "[INFO] text", "5", "}", "{"}) {
    EXPECT_THAT(read_all({.name = "json"}, fmt::format("{{\"n\":1}}\n{}\n{{\"n\":2}}\n", damaged)),
                ElementsAre("{'n':1}", "{'n':2}", "1 bad"))
        << damaged;
  }
  EXPECT_THAT(read_all({.name = "json", .skip_bad_records = false}, "{\"n\":1}\nx\n{\"n\":2}"),
              ElementsAre("{'n':1}", "line 2: it is not a JSON object"));
}

TEST(Json, GivesEachRecordItsOwnKeysInItsOwnOrder) {
  Dice dice(6);
  std::string text;
  Texts expected;
  for (int i = 0; i < 2000; ++i) {
    Texts members;
    for (int n = 1 + dice.below(5); n > 0; --n)
      members.push_back(fmt::format("'{}':{}", dice.pick({"a", "b", "c", "d", "A", "C_TIME"}), i));
    if (!dice.one_in(5)) std::ranges::sort(members);
    expected.push_back("{" + join(members, ",") + "}");
    text += expected.back() + "\n";
  }
  std::ranges::replace(text, '\'', '"');
  EXPECT_EQ(read_all({.name = "json"}, text), expected);
}

TEST(Pairs, AreReadAsLogfmtOrLtsv) {
  EXPECT_THAT(
      read_all({.name = "logfmt"},
               "at=info msg=\"a \\\"b\\\"\\n\" url=/?x=1 empty= retry\nplain words\na=\"open\n"),
      ElementsAre(R"({'at':'info','msg':'a \'b\'\n','url':'/?x=1','empty':'','retry':true})",
                  "2 bad"));
  EXPECT_THAT(read_all({.name = "ltsv"}, "time:10:00:01\tua:a b\nno label\n"),
              ElementsAre("{'time':'10:00:01','ua':'a b'}", "1 bad"));
}

TEST(Syslog, ReadsEachForm) {
  EXPECT_THAT(
      read_all({.name = "syslog"},
               "<34>Oct  1 22:14:15 h su: failed: x\n2027-01-02T09:13:20.5+09:00 h sshd[12]: "
               "Accepted\nJan  2 09:13:20 h -- MARK --\n"
               "<165>1 2003-10-11T22:14:15.003Z h app - ID47 [a b=\"]\\\"\"][c] text\n<13>Jan  2 "
               "09:13:20 cron[7]: run\n<192>Jan  2 09:13:20 h a: b\nwords\n"),
      ElementsAre(
          "{'time':'Oct  1 22:14:15','host':'h','ident':'su','pid':null,'message':'failed: "
          "x','facility':4,'severity':2}",
          "{'time':'2027-01-02T09:13:20.5+09:00','host':'h','ident':'sshd','pid':12,'message':'"
          "Accepted'}",
          "{'time':'Jan  2 09:13:20','host':'h','ident':null,'pid':null,'message':'-- MARK --'}",
          AllOf(HasSubstr("'ident':'app','pid':null,'message':'text','facility':20,'severity':5,'"
                          "msgid':'ID47','data':'[a b=")),
          HasSubstr("'host':null,'ident':'cron','pid':7"), "2 bad"));
}

TEST(Syslog, AMessageToTheLocalDaemonHasNoHost) {
  EXPECT_THAT(read_all({.name = "syslog"}, "<13>Jan  2 01:00:00 su: hi\n"),
              ElementsAre(HasSubstr("'host':null,'ident':'su','pid':null,'message':'hi'")));
}

TEST(Access, FindsTheAddressAfterASiteAndAmongProxies) {
  const std::string rest = " - - [02/Jan/2027:09:13:20 +0000] \"GET / HTTP/1.1\" 200 1\n";
  EXPECT_THAT(
      read_all({.name = "access"}, "example.com:80 192.0.2.1" + rest + "192.0.2.1, ::1" + rest),
      ElementsAre(
          AllOf(HasSubstr("'ip':'192.0.2.1','user':null"), HasSubstr("'vhost':'example.com:80'")),
          HasSubstr("'ip':'192.0.2.1, ::1','user':null")));
}

TEST(Access, ReadsCommonAndCombined) {
  EXPECT_THAT(
      read_all(
          {.name = "access"},
          "::1 - - [02/Jan/2027:09:13:20 +0000] \"-\" 408 -\n"
          "192.0.2.1 - a b [02/Jan/2027:09:13:20 +0000] \"GET /a b HTTP/1.1\" 200 12 \"-\" \"x "
          "\\\"y\\\"\" 0.5 z\n"
          "192.0.2.1 - - [02/Jan/2027:09:13:20 +0000] \"GET / HTTP/1.1\" 200 12 \"-\" \"cut\n"),
      ElementsAre(
          "{'ip':'::1','user':null,'time':'02/Jan/2027:09:13:20 "
          "+0000','method':null,'path':null,'protocol':null,'status':408,'bytes':null,'referer':"
          "null,'agent':null}",
          R"({'ip':'192.0.2.1','user':'a b','time':'02/Jan/2027:09:13:20 +0000','method':'GET','path':'/a b','protocol':'HTTP/1.1','status':200,'bytes':12,'referer':null,'agent':'x \\\'y\\\'','extra':'0.5 z'})",
          "1 bad"));
}

TEST(Regex, PassesOverOtherLinesButNotOverStrayBytes) {
  EXPECT_THAT(read_all({.regex = R"(for (?P<user>.*) from (?P<ip>\S+)(?P<port>:\d+)?$)"},
                       "other\nfor a\xff from h\n"),
              ElementsAre("{'user':'a\uFFFD','ip':'h','port':null}"));
}

TEST(Multiline, KeepsATraceWithItsMessageUntilASecondOfQuiet) {
  Reading reading({.regex = R"(^(?P<level>[A-Z]+) (?P<text>.*))", .multiline = "^[A-Z]+ "});
  EXPECT_THAT(reading.send("ERROR a\n\tat b\n\n\tat c\nINFO d\n").wait(999ms).records,
              ElementsAre(R"({'level':'ERROR','text':'a\n\tat b\n\n\tat c'})"));
  EXPECT_EQ(reading.wait(1ms).records.size(), 2);
}

TEST(Formats, RefuseALongLineAndGoOn) {
  for (const char* name : {"table", "csv", "json", "logfmt", "ltsv", "syslog", "access"}) {
    const FormatSettings settings{.name = name, .skip_bad_records = true};
    EXPECT_THAT(read_in_pieces(settings, std::string(17UL << 20, 'x') + "\n", 1UL << 20),
                ElementsAre("1 bad"))
        << name;
  }
}

TEST(Formats, SurviveAnyDamage) {
  const std::vector<std::pair<std::string, std::string>> samples{
      {"table",
       "Linux 6 (h) 01/02/27\n\n01/02/27 09:25:03\navg-cpu: %idle\n 1,5\n\nDevice tps\nsda "
       "1G\n\n09:00:01 AM CPU Use% Mounted on\n09:00:02 AM all 5% /\n r b UTC\n1 2 3\n"},
      {"top",
       "top - 09:25:04 up 1 min, 1 user, load: 1.0, 1.0, 1.0\nTasks: 1 2 3\n%Cpu: 1 2 3 4\nMiB "
       "Mem: 1 2 3\nMiB Swap: 1 2 3\n\n"},
      {"csv", "title\nsep=;\ntime;b\n\"1\n\";2\n09:00:00;4\n"},
      {"json", "[{\"time\":1e9,\"b\":{\"c\":[1,\"\\n\"]}},\n{\n\"time\":\"Feb 29 01:02:03\"}]\n"},
      {"logfmt", "time=\"17/May/2015:10:05:03 +0000\" b=\"\\\\\" c\n"},
      {"syslog", "<1>1 2027-01-02T09:13:20Z h a 1 - [x y=\"z\"] m\n<2>Jan  2 09:13:20 h a[1]: m\n"},
      {"access", "i - u [2/Jan/2027:09:13:20 -0100] \"GET / HTTP/1\" 200 007 \"r\" \"a\" e\n"}};
  Dice dice(7);
  // Thousands of reports would bury the other tests' output.
  testing::internal::CaptureStderr();
  for (int i = 0; i < 7000; ++i) {
    auto [name, text] = samples[i % samples.size()];
    for (int n = dice.below(4); n >= 0; --n) {
      text.replace(dice.below(text.size()), dice.below(4),
                   dice.one_in(4) ? dice.pick({"\n", " ", "\xE6", "-"})
                                  : text.substr(dice.below(text.size()), dice.below(6)));
    }
    const FormatSettings settings{
        .name = name,
        .skip_bad_records = true,
        .replay = {.column = dice.one_in(2) ? std::optional("time") : std::nullopt}};
    EXPECT_EQ(read_in_pieces(settings, text, 1000),
              read_in_pieces(settings, text, 1 + dice.below(9)))
        << text;
  }
  testing::internal::GetCapturedStderr();
}

}  // namespace
}  // namespace setsuna
