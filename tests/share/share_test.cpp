#include <filesystem>
#include <fstream>

#include "setsuna/share/follower.hpp"
#include "setsuna/share/publisher.hpp"
#include "support/support.hpp"

namespace setsuna::share {
namespace {

namespace fs = std::filesystem;

/// Locks belong to open files, so one process can play several.
class Share : public testing::Test {
 protected:
  struct Writer {
    Writer(const Address& address, Profile profile)
        : database(address),
          room(INT64_MAX, address.disk),
          publisher(database, room, board, std::move(profile)) {}

    void send(const Columns& columns, const std::vector<Arrival>& records) {
      publisher.append(make_batch(columns, records));
    }

    Membership database;
    SegmentRoom room;
    OwnBoard board;
    Publisher publisher;
  };

  struct Reader {
    explicit Reader(const Address& address) : database(address) {}

    /// The first column of each visible row.
    std::string rows_at(Duration time) {
      database.refresh();
      follower.update(start_time + time);
      window.release();
      Texts texts;
      Window::Cursor rows(window);
      for (RowId id = window.begin(); id < window.end(); ++id)
        texts.emplace_back(rows.at(id).field(0).text.substr(0, 4));
      return join(texts, " ");
    }

    Membership database;
    Window window{"S", 1s};
    Follower follower{database, window};
  };

  void SetUp() override {
    std::string pattern = fs::temp_directory_path() / "setsuna-test-XXXXXX";
    root = mkdtemp(pattern.data());
    address = {.memory = root / "memory", .disk = root / "disk"};
    fs::create_directory(address.memory);
    fs::create_directory(address.disk);
  }
  void TearDown() override { fs::remove_all(root); }

  std::unique_ptr<Writer> writer(bool named = true, Duration window = 10s, Duration started = 0s) {
    return std::make_unique<Writer>(
        address,
        Profile{.started = start_time + started, .stream = "s", .named = named, .window = window});
  }
  [[nodiscard]] fs::path folder() const { return fs::directory_iterator(address.memory)->path(); }
  [[nodiscard]] int64_t file_count() const {
    return std::distance(fs::directory_iterator(folder()), {});
  }

  fs::path root;
  Address address;
};

TEST_F(Share, WritersOfOneNameMakeOneTableInTimeOrder) {
  const auto one = writer();
  const auto other = writer();
  one->send({"A", "B"}, {{0s, "a1 -"}});
  one->send({"A", "B"}, {{2s, "a3 -"}});
  other->send({"b", "a"}, {{1s, "- a2"}});
  Reader reader(address);
  EXPECT_EQ(reader.rows_at(1s), "a1 a2");
  EXPECT_EQ(reader.rows_at(2s), "a1 a2 a3");
  EXPECT_EQ(reader.rows_at(11s), "a3");
}

TEST_F(Share, NamedRowsOutliveTheirWriterUntilANewOneFindsNoneAlive) {
  Reader reader(address);
  writer()->send({"A"}, {{0s, "old"}});
  EXPECT_EQ(reader.rows_at(1s), "old");
  const auto second = writer(true, 10s, 1s);
  EXPECT_EQ(reader.rows_at(2s), "");
  second->send({"A"}, {{2s, "new"}});
  writer()->send({"A"}, {{3s, "more"}});
  EXPECT_EQ(reader.rows_at(3s), "new more");
}

TEST_F(Share, AReaderThatIsBehindSeesEachVersionOfAStreamAtItsTime) {
  Reader reader(address);
  writer()->send({"A"}, {{0s, "80"}});
  writer(true, 10s, 1s)->send({"A"}, {{1010ms, "81"}});
  EXPECT_EQ(reader.rows_at(1009ms), "80");
  EXPECT_EQ(reader.rows_at(1010ms), "81");
}

TEST_F(Share, RowsThatExpiredBeforeALateReaderGotThemAreAGap) {
  const auto living = writer();
  Reader reader(address);
  living->send({"A"}, {{0s, "r1"}});
  living->publisher.tidy(start_time + 1min);
  reader.rows_at(1s);
  EXPECT_THAT(reader.window.gap().value_or(""), HasSubstr("was behind"));
  const auto patient = writer(true, 1h);
  reader.rows_at(10s);
  EXPECT_FALSE(reader.window.gap());
}

TEST_F(Share, AllWritersKeepWhatTheLongestWindowShows) {
  const auto patient = writer(true, 1h);
  writer()->send({"A"}, {{0s, "r1"}});
  patient->publisher.tidy(start_time + 1min);
  EXPECT_EQ(Reader(address).rows_at(1min), "r1");
}

TEST_F(Share, EveryWriterNoticesThatItsFilesAreGone) {
  const std::array writers{writer(), writer()};
  for (const auto& each : writers) each->send({"A"}, {{0s, "r"}});
  for (const auto& file : fs::directory_iterator(folder())) fs::remove(file);
  for (const auto& each : writers) each->publisher.tidy(start_time + 1s);
  EXPECT_EQ(Reader(address).rows_at(1s), "r r");
}

TEST_F(Share, UnnamedRowsEndWithTheirWriter) {
  Reader reader(address);
  auto leaving = writer(false);
  const auto staying = writer(false);
  staying->send({"A"}, {{0s, "s1"}});
  leaving->send({"A"}, {{1s, "l"}});
  staying->send({"A"}, {{2s, "s2"}});
  EXPECT_EQ(reader.rows_at(2s), "s1 l s2");
  leaving.reset();
  EXPECT_EQ(reader.rows_at(3s), "s1 s2");
  EXPECT_EQ(reader.rows_at(10s), "s2");
}

TEST_F(Share, ExpiredFilesAreRemovedAndTheColumnsStayKnown) {
  const auto living = writer();
  const std::string field(100'000, 'x');
  for (int i = 0; i < 20; ++i) living->send({"A"}, {{i * 1s, field}});
  writer()->send({"B"}, {{0s, "b"}});
  living->publisher.tidy(start_time + 1min);
  // The format's marker, one card and one empty segment.
  EXPECT_EQ(file_count(), 3);
  Reader reader(address);
  EXPECT_EQ(reader.rows_at(1min), "");
  EXPECT_THAT(reader.window.schema().columns(), ElementsAre("A"));
}

TEST_F(Share, AnEmptiedDatabaseIsRebuiltWithEachRowOnce) {
  const auto living = writer();
  Reader early(address);
  living->send({"A"}, {{0s, "r1"}});
  EXPECT_EQ(early.rows_at(0s), "r1");
  fs::remove_all(folder());
  living->send({"A"}, {{1s, "r2"}});
  EXPECT_EQ(early.rows_at(1s), "r1 r2");
  living->publisher.tidy(start_time + 1s);
  living->send({"A"}, {{2s, "r3"}});
  EXPECT_EQ(early.rows_at(2s), "r1 r2 r3");
  EXPECT_EQ(Reader(address).rows_at(2s), "r1 r2 r3");
}

TEST_F(Share, AMissingSegmentIsAGapAndNotAShorterAnswer) {
  const auto living = writer();
  living->send({"A"}, {{0s, "r1"}});
  fs::remove(folder() / segment_name(living->publisher.id(), 0));
  Reader reader(address);
  reader.rows_at(0s);
  EXPECT_THAT(reader.window.gap().value_or(""), HasSubstr("missing"));
}

TEST_F(Share, TheLastMemberRemovesTheDatabase) {
  auto first = writer();
  auto second = writer();
  first.reset();
  EXPECT_FALSE(fs::is_empty(address.memory));
  second.reset();
  EXPECT_TRUE(fs::is_empty(address.memory));
}

TEST_F(Share, AFolderThatIsNotPrivateIsLeftAlone) {
  const fs::path name = fs::path(address.memory) / fmt::format("setsuna-{}-10027-9092", geteuid());
  fs::create_directory(name);
  fs::permissions(name, fs::perms::all);
  const auto living = writer();
  living->send({"A"}, {{0s, "r1"}});
  EXPECT_EQ(Reader(address).rows_at(0s), "r1");
  EXPECT_TRUE(fs::is_empty(name));
}

TEST_F(Share, AnotherFormatIsRefusedWhileItIsInUse) {
  auto living = writer();
  std::ofstream(folder() / "format-999").close();
  EXPECT_THAT(error_of([&] { writer(); }),
              HasSubstr("has format-999, and this version of setsuna uses format-2"));
  living.reset();
  EXPECT_EQ(error_of([&] { writer(); }), "no error");
}

}  // namespace
}  // namespace setsuna::share
