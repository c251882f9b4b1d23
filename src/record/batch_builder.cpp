#include "setsuna/record/batch_builder.hpp"

#include <algorithm>
#include <cassert>

#include "setsuna/base/spare_room.hpp"

namespace setsuna {
namespace {

template <typename T>
void append(std::string& bytes, const T* items, size_t count) {
  bytes.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

}  // namespace

void BatchBuilder::widen(const std::vector<bool>& is_old) {
  size_t from = fields_;
  size_t to = typed_fields_ = closed_fields_ = fields_ = times_.size() * is_old.size();
  offsets_.resize(std::max(offsets_.size(), fields_ + 2));
  types_.resize(std::max(types_.size(), fields_), FieldType::text);
  // An absent field has no text, so only the offsets and the types move.
  while (to > 0) {
    for (size_t column = is_old.size(); column-- > 0;) {
      offsets_[to--] = offsets_[from];
      types_[to] = is_old[column] ? types_[--from] : FieldType::absent;
    }
  }
}

Batch BatchBuilder::finish(std::shared_ptr<const Columns> columns) {
  drop_record();
  assert(!empty() && fields_ == times_.size() * columns->size());
  const bool wide = text_size() > narrow_text;
  const bool one_time = std::ranges::count(times_, times_.front()) == std::ssize(times_);
  const size_t types = typed_fields_ > 0 ? fields_ : 0;
  if (types > types_.size()) types_.resize(types, FieldType::text);
  const size_t offsets = fields_ + 1;
  const size_t times = one_time ? 1 : times_.size();
  const size_t text_start = sizeof(BatchView::Header) +
                            offsets * (wide ? sizeof(uint32_t) : sizeof(uint16_t)) + types +
                            times * sizeof(Instant);
  const BatchView::Header header{.size = static_cast<uint32_t>(text_start + text_size()),
                                 .records = static_cast<uint32_t>(times_.size()),
                                 .text_start = static_cast<uint32_t>(text_start),
                                 .columns = static_cast<uint16_t>(columns->size()),
                                 .wide = wide,
                                 .one_time = one_time,
                                 .typed = types > 0};

  Batch batch{.columns = std::move(columns)};
  batch.bytes.reserve(header.size);
  append(batch.bytes, &header, 1);
  if (wide) {
    append(batch.bytes, offsets_.data(), offsets);
  } else {
    const std::vector<uint16_t> narrow(offsets_.data(), offsets_.data() + offsets);
    append(batch.bytes, narrow.data(), offsets);
  }
  append(batch.bytes, types_.data(), types);
  append(batch.bytes, times_.data(), times);
  append(batch.bytes, text_.data(), text_size());

  std::fill_n(types_.begin(), std::exchange(typed_fields_, 0), FieldType::text);
  times_.clear();
  fields_ = closed_fields_ = 0;
  if (text_.size() > most_spare_bytes) text_ = std::vector<char>();
  return batch;
}

std::shared_ptr<const Columns> numbered_columns(size_t count) {
  auto names = std::make_shared<Columns>();
  for (size_t i = 0; i < count; ++i) names->push_back("COLUMN" + std::to_string(i));
  return names;
}

std::string pack_names(const Columns& names) {
  BatchBuilder builder;
  for (const std::string& name : names) builder.add(name);
  builder.end_record({});
  std::string bytes = builder.finish(std::make_shared<Columns>(names.size())).bytes;
  BatchView::Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  header.names = true;
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

Columns unpack_names(BatchView packed) {
  Columns names;
  for (size_t i = 0; i < packed.columns(); ++i) names.emplace_back(packed.field(0, i).text);
  return names;
}

}  // namespace setsuna
