#include "setsuna/record/batch_builder.hpp"

#include <algorithm>
#include <cassert>

namespace setsuna {
namespace {

template <typename T>
void append(std::string& bytes, const T* items, size_t count) {
  bytes.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

}  // namespace

Batch BatchBuilder::finish(std::shared_ptr<const Columns> columns) {
  drop_record();
  assert(!empty() && fields_ == times_.size() * columns->size());
  const bool wide = text_size() > narrow_text;
  const bool one_time = std::ranges::count(times_, times_.front()) == std::ssize(times_);
  const size_t offsets = fields_ + 1;
  const size_t times = one_time ? 1 : times_.size();
  const size_t text_start = sizeof(BatchView::Header) +
                            offsets * (wide ? sizeof(uint32_t) : sizeof(uint16_t)) +
                            times * sizeof(Instant);
  const BatchView::Header header{.size = static_cast<uint32_t>(text_start + text_size()),
                                 .records = static_cast<uint32_t>(times_.size()),
                                 .text_start = static_cast<uint32_t>(text_start),
                                 .columns = static_cast<uint16_t>(columns->size()),
                                 .wide = wide,
                                 .one_time = one_time};

  Batch batch{.columns = std::move(columns)};
  batch.bytes.reserve(header.size);
  append(batch.bytes, &header, 1);
  if (wide) {
    append(batch.bytes, offsets_.data(), offsets);
  } else {
    const std::vector<uint16_t> narrow(offsets_.data(), offsets_.data() + offsets);
    append(batch.bytes, narrow.data(), offsets);
  }
  append(batch.bytes, times_.data(), times);
  append(batch.bytes, text_.data(), text_size());

  times_.clear();
  fields_ = closed_fields_ = 0;
  return batch;
}

}  // namespace setsuna
