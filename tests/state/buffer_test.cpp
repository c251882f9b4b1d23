#include "setsuna/state/buffer.hpp"

#include <unistd.h>

#include "setsuna/state/folder.hpp"
#include "support/support.hpp"

namespace setsuna::state {
namespace {

namespace fs = std::filesystem;

Texts texts_of(const std::vector<Batch>& batches) {
  Texts texts;
  for (const Batch& batch : batches) texts.emplace_back(batch.view().field(0, 0).text);
  return texts;
}

/// What a process has open. Making the next one is a restart after a kill.
struct Process {
  explicit Process(const fs::path& folder) {
    make_private_folder(folder);
    store.open(folder / "state.db", false);
    buffer.emplace(folder / "buffer", progress, false);
    store.commit();
    buffer->set_chunk_size(300);
    buffer->set_reading(Buffer::Reading::hurries);
  }

  Store store;
  Notebook progress{store, "buffers"};
  Notebook position{store, "position"};
  std::optional<Buffer> buffer;
};

class BufferTest : public testing::TestWithParam<int> {
 protected:
  BufferTest() { process_.emplace(folder_); }
  ~BufferTest() override { fs::remove_all(folder_); }

  void add() {
    added_.push_back(std::to_string(++count_));
    process_->buffer->add(make_batch({"n"}, {{0s, added_.back()}}));
    process_->position.put("last", {added_.back()});
  }

  /// It is killed after so many of the three steps, or not at all.
  void commit(unsigned steps) {
    if (steps > 0) process_->buffer->write();
    if (steps > 1) {
      process_->store.commit();
      if (!added_.empty()) position_ = {{"last", {added_.back()}}};
      std::ranges::move(std::exchange(added_, {}), std::back_inserter(committed_));
    }
    if (steps > 2) return process_->buffer->confirm();
    added_.clear();
    process_.emplace(folder_);
    EXPECT_EQ(process_->position.read(), position_);
  }

  void fail_to_commit() {
    process_->buffer->write();
    process_->buffer->take_back();
  }

  /// Returns whether there was a chunk.
  bool send(bool arrives) {
    const auto chunk = process_->buffer->take(1h);
    if (!chunk) return false;
    const Texts content = texts_of(Buffer::read(*chunk).batches);
    EXPECT_EQ(by_id_.try_emplace(chunk->id, content).first->second, content);
    arrives ? process_->buffer->remove() : process_->buffer->give_back();
    if (arrives) sent_.insert(sent_.end(), content.begin(), content.end());
    return true;
  }

  void send_rest() {
    commit(3);
    while (send(true)) {
    }
    EXPECT_EQ(sent_, committed_);
    EXPECT_EQ(process_->buffer->bytes(), 0);
  }

 private:
  fs::path folder_ = fmt::format("{}setsuna-buffer-{}", testing::TempDir(), getpid());
  std::optional<Process> process_;
  int count_ = 0;
  Texts added_;
  Texts committed_;
  Texts sent_;
  Notes position_;
  std::map<std::string, Texts> by_id_;
};

TEST_P(BufferTest, GivesAllThatWasCommittedOnceAndInOrder) {
  std::mt19937 random(GetParam());
  for (int step = 0; step < 600; ++step) {
    switch (random() % 12) {
      case 0: commit(random() % 3); break;
      case 1: fail_to_commit(); break;
      case 2:
      case 3: commit(3); break;
      case 4: send(random() % 2 == 0); break;
      default: add();
    }
  }
  send_rest();
}

INSTANTIATE_TEST_SUITE_P(Seeds, BufferTest, testing::Range(0, 5));

TEST(Frames, ADamagedByteCostsOneFrame) {
  std::string bytes;
  FrameWriter writer;
  for (const char* text : {"a", "b", "c"}) {
    Batch batch = make_batch({"n"}, {{0s, text}});
    batch.tag = "t";
    batch.event_times = {EventTime(5ns)};
    writer.append(bytes, batch);
  }
  const Batch first = read_frames(bytes).batches.at(0);
  EXPECT_EQ(std::tuple(first.tag, *first.columns, first.event_time(0)),
            std::tuple("t", Columns{"n"}, EventTime(5ns)));
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string damaged = bytes;
    damaged[at] ^= 0x10;
    Texts rest{"a", "b", "c"};
    rest.erase(rest.begin() + static_cast<int>(at * 3 / bytes.size()));
    EXPECT_EQ(texts_of(read_frames(damaged).batches), rest) << at;
  }
}

}  // namespace
}  // namespace setsuna::state
