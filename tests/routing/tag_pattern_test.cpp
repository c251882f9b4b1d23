#include "setsuna/routing/tag_pattern.hpp"

#include "support/support.hpp"

namespace setsuna {
namespace {

TEST(TagPattern, FitsAsFluentdsDoes) {
  // A pattern, tags that fit, and tags that do not.
  const std::vector<std::array<std::string, 3>> cases{{"", "a a.b.c", ""},
                                                      {"*", "a", "a.b"},
                                                      {"a.*", "a.b a.", "a a.b.c A.b"},
                                                      {"a*", "a abc", "a.b"},
                                                      {"a.*.c", "a.b.c", "a.c"},
                                                      {"a.**", "a a.b a.b.c", "ab ab.c"},
                                                      {"**.a", "a d.e.a", "ba"},
                                                      {"a**", "a ab ab.d.e", "ba"},
                                                      {"a.**.c", "a.c a.b.d.c", "ac ab.c"},
                                                      {"**.a.**", "a x.a a.y x.a.y", "xa"},
                                                      {"a.{b,c}.**", "a.b a.c.d", "a.cd"},
                                                      {"a.{b.**,c}", "a.b a.b.c a.c", "a.c.d"},
                                                      {"a{,.b}", "a a.b", "ab"},
                                                      {"{a,b{1,2}}x", "ax b2x", "bx"},
                                                      {"a.", "a", "a."},
                                                      {"a.b  a.c", "a.b a.c", "a"},
                                                      {R"(a,[?+\*\{)", "a,[?+*{", "a,[?+x{"},
                                                      {"é.*", "é.x", "e.x"},
                                                      {R"(/a\d+|b/)", "a12 b", "a1.b xb"}};
  for (const auto& [text, fitting, others] : cases) {
    const TagPattern pattern(text);
    for (const std::string& tag : split(fitting, " "))
      EXPECT_TRUE(pattern.fits(tag)) << text << " " << tag;
    for (const std::string& tag : split(others, " "))
      EXPECT_FALSE(pattern.fits(tag)) << text << " " << tag;
  }
}

TEST(TagPattern, NamesAPrefixOnlyBySpellingIt) {
  for (const char* text : {"alert.**", "alert.x", "{web,alert}.*", "** alert.*", "/alert.*/"})
    EXPECT_TRUE(TagPattern(text).names("alert.x")) << text;
  for (const char* text : {"**", "*.x", "a**", "** alert.y", "/.*/"})
    EXPECT_FALSE(TagPattern(text).names("alert.x")) << text;
}

TEST(TagPattern, RefusesWhatItCannotRead) {
  std::string many;
  for (int i = 0; i < 40; ++i) many += "{a,b}";
  const std::vector<std::pair<std::string, std::string>> cases{{"a.{b, c}", "not closed"},
                                                               {"a}", "has no {"},
                                                               {"/a", "must end with /"},
                                                               {"/a)(/", ")"},
                                                               {many, "limit"},
                                                               {std::string(100, '{'), "limit"}};
  for (const auto& refused : cases)
    EXPECT_THAT(error_of([&] { TagPattern{refused.first}; }), HasSubstr(refused.second));
}

}  // namespace
}  // namespace setsuna
