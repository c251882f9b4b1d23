// Batches that are read back: from a segment, or from the frames of a buffer or a log.

#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.hpp"
#include "setsuna/base/hash.hpp"
#include "setsuna/record/segment_log.hpp"
#include "setsuna/state/frames.hpp"
#include "setsuna/window/window.hpp"

namespace setsuna {
namespace {

void write_out(const Record& record) {
  std::string text;
  JsonRecordWriter().append(text, record);
  msgpack::EntryWriter().append(text, {}, record);
}

void read_segment(std::string_view bytes) {
  const Descriptor file(memfd_create("segment", 0), "cannot make a file");
  const uint64_t length = bytes.size();
  std::string head(reinterpret_cast<const char*>(&length), sizeof length);
  head.resize(Segment::overhead);
  write_all(file.number(), head.append(bytes));
  SegmentReader reader;
  reader.add(std::make_shared<Segment>(Descriptor(dup(file.number()), "cannot keep a file")));

  Window window("pipe", std::chrono::minutes(1));
  while (reader.peek()) {
    window.append(reader.take());
    while (const auto row = window.reveal()) {
      ColumnReader().read(*row, time_column);
      write_out(row->record());
    }
    window.release();
  }
}

/// The hash is made to fit, or nothing behind it would be reached.
void read_frame(std::string_view bytes) {
  const uint64_t hash = stable_hash(bytes);
  const std::string frame =
      std::string(reinterpret_cast<const char*>(&hash), sizeof hash).append(bytes);
  for (const Batch& batch : state::read_frames(frame).batches) {
    for (uint32_t index = 0; index < batch.view().size(); ++index) {
      static_cast<void>(batch.event_time(index));
      write_out({batch.columns, batch.view(), index});
    }
  }
}

}  // namespace

void fuzz(std::string_view bytes) {
  const bool is_segment = take_choice(bytes, 2) == 0;
  is_segment ? read_segment(bytes) : read_frame(bytes);
}

}  // namespace setsuna
