#include "bucket_file.hpp"

#include <fmt/core.h>

#include "group_keys.hpp"
#include "setsuna/aggregate/saved.hpp"

namespace setsuna {
namespace {

// What a note is, by the letter after its task's key.
constexpr char bucket_note = 'b';
constexpr char group_note = 'g';
constexpr char purged_note = 'p';
constexpr char unsent_note = 'u';
constexpr char expiry_note = 'x';

constexpr size_t time_size = 16;
constexpr uint64_t sign_bit = uint64_t{1} << 63U;

/// Such texts sort as their times do.
std::string spell(Instant time) {
  return fmt::format("{:016x}", static_cast<uint64_t>(time.time_since_epoch().count()) ^ sign_bit);
}

Instant read_time(const std::string& text) {
  return Instant(Duration(
      static_cast<int64_t>(std::stoull(text.substr(0, time_size), nullptr, 16) ^ sign_bit)));
}

/// None is the start of another.
std::string spell_id(const Bucket& bucket) {
  std::string id = static_cast<char>('a' + bucket.span) + spell(bucket.period.start);
  append_key(id, Value(bucket.app));
  return id;
}

BucketFile::Id read_id(const std::string& id) {
  std::string_view app = std::string_view(id).substr(1 + time_size);
  return {static_cast<size_t>(id[0] - 'a'), read_time(id.substr(1)),
          std::string(take_value(app).text())};
}

/// Takes a bucket's id off the front.
std::string take_id(std::string_view& row) {
  std::string_view rest = row.substr(1 + time_size);
  take_value(rest);
  std::string id(row.substr(0, row.size() - rest.size()));
  row = rest;
  return id;
}

void name(Bucket& bucket, const std::string& id) {
  auto [span, start, app] = read_id(id);
  bucket.span = span;
  bucket.period.start = start;
  bucket.app = std::move(app);
}

/// Adds to what it has.
void read(const state::Note& note, Group& group) {
  std::string_view saved = note.at(0);
  group.round = take_integer(saved);
  group.records += take_integer(saved);
  for (const auto& tally : group.tallies) tally->merge(saved);
  if (!group.last) return;
  const std::pair times(read_time(note.at(1)), note.size() > 3 ? read_time(note[3]) : Instant());
  if (times >= std::pair(group.last->time, group.last->arrival))
    *group.last = {times.first, state::read_frames(note.at(2)).batches.at(0), times.second};
}

Pool::Share share_of(std::string group, const state::Note& note) {
  std::string_view saved = note.at(0);
  take_integer(saved);
  Pool::Share share{std::move(group), take_integer(saved)};
  for (const std::string& text : note) append_key(share.totals, Value(text));
  return share;
}

}  // namespace

BucketFile::BucketFile(const state::Notebook& notebook, const Definition& definition,
                       std::string key)
    : notebook_(notebook), definition_(definition), task_key_(std::move(key)) {
  for (const std::string& time : notebook_.find(task_key_ + purged_note).value_or(state::Note()))
    purged_.push_back(read_time(time));
  purged_.resize(definition_.spans.size(), Instant::min());
}

std::string BucketFile::key_for(char kind, const Bucket& bucket) const {
  return task_key_ + kind + spell_id(bucket);
}

void BucketFile::start(Group& group) const {
  const sql::RollupStatement& statement = definition_.statement;
  for (const auto& total : statement.totals)
    group.tallies.push_back(total.kind->make_tally(Value(total.setting)));
  if (statement.has_star || !statement.last_fields.empty())
    group.last = std::make_unique<Group::Last>();
}

bool BucketFile::load(Bucket& bucket) const {
  const std::optional<state::Note> note = notebook_.find(key_for(bucket_note, bucket));
  if (!note) return false;
  bucket.period.end = read_time(note->at(0));
  bucket.changed = read_time(note->at(1));
  bucket.round = std::stoll(note->at(2));
  bucket.listed = bucket.last_news();
  bucket.is_partial = true;
  return true;
}

void BucketFile::load(const Bucket& bucket, Bucket::Entry& entry) const {
  if (const auto note = notebook_.find(key_for(group_note, bucket) + entry.key))
    read(*note, entry.kept);
}

std::vector<BucketFile::Id> BucketFile::unsent_buckets() const {
  std::vector<Id> ids;
  for (const auto& [key, note] : notebook_.read(task_key_ + unsent_note))
    ids.push_back(read_id(key.substr(task_key_.size() + 1)));
  return ids;
}

void BucketFile::load_unsent(Bucket& bucket) const {
  const std::string prefix = key_for(group_note, bucket);
  for (const auto& [key, note] : notebook_.read(prefix)) {
    if (std::string_view saved = note.at(0); take_integer(saved) != bucket.round) continue;
    Bucket::Entry* const entry = bucket.groups.find_or_add(key.substr(prefix.size())).first;
    start(entry->kept);
    read(note, entry->kept);
    bucket.unsent.push_back(entry);
  }
}

state::Note BucketFile::note_of(const Group& group) {
  state::Note note(group.last ? 4 : 1);
  for (const int64_t number : {group.round, group.records}) save_integer(note[0], number);
  for (const auto& tally : group.tallies) tally->save(note[0]);
  if (group.last) {
    note[1] = spell(group.last->time);
    frames_.append(note[2], group.last->record);
    note[3] = spell(group.last->arrival);
  }
  return note;
}

void BucketFile::save(Bucket& bucket) {
  if (bucket.unsaved.empty() && !bucket.is_round_unsaved) return;
  const std::string prefix = key_for(group_note, bucket);
  sort_by_bytes(bucket.unsaved);
  for (Bucket::Entry* entry : std::exchange(bucket.unsaved, {})) {
    notebook_.put(prefix + entry->key, note_of(entry->kept));
    entry->kept.is_unsaved = false;
  }
  notebook_.put(key_for(bucket_note, bucket),
                {spell(bucket.period.end), spell(bucket.changed), std::to_string(bucket.round)});
  bucket.is_round_unsaved = false;
  bucket.unsent.empty() ? notebook_.erase(key_for(unsent_note, bucket))
                        : notebook_.put(key_for(unsent_note, bucket), {""});

  const auto listing = [&] {
    return task_key_ + expiry_note + spell(*bucket.listed) + spell_id(bucket);
  };
  if (bucket.listed) notebook_.erase(listing());
  bucket.listed = bucket.last_news();
  if (bucket.unsent.empty()) notebook_.put(listing(), {""});
}

std::string BucketFile::id_of(const Bucket& bucket) { return spell_id(bucket); }

std::vector<Pool::Share> BucketFile::shares_of(const Bucket& bucket) {
  std::vector<Pool::Share> shares;
  shares.reserve(bucket.unsent.size());
  for (const Bucket::Entry* entry : bucket.unsent)
    shares.push_back(share_of(entry->key, note_of(entry->kept)));
  return shares;
}

void BucketFile::read_shares(
    std::string& from,
    const std::function<void(const Bucket&, std::vector<Pool::Share>)>& visit) const {
  const std::string prefix = task_key_ + group_note;
  std::map<std::string, std::vector<Pool::Share>> by_id;
  for (const auto& [key, note] : notebook_.read_some(prefix, from)) {
    std::string_view row = std::string_view(key).substr(prefix.size());
    const std::string id = take_id(row);
    by_id[id].push_back(share_of(std::string(row), note));
  }
  for (auto& [id, shares] : by_id) {
    Bucket bucket;
    name(bucket, id);
    if (load(bucket)) visit(bucket, std::move(shares));
  }
}

void BucketFile::merge(const Pool::Claim::Row& row, std::map<std::string, Bucket>& buckets) const {
  // It has expired while it was due.
  if (row.shares.empty()) return;
  Group group;
  start(group);
  for (std::string_view totals : row.shares) {
    state::Note note;
    while (!totals.empty()) note.push_back(to_text(take_value(totals)));
    read(note, group);
  }
  Bucket& bucket = buckets[row.bucket];
  name(bucket, row.bucket);
  bucket.unsent.emplace_back(bucket.groups.find_or_add(row.group).first)->kept = std::move(group);
}

void BucketFile::purge(Instant until) {
  const std::string prefix = task_key_ + expiry_note;
  const state::Notes expired = notebook_.read(prefix, prefix + spell(until));
  for (const auto& [key, note] : expired) {
    const std::string spelled = key.substr(prefix.size() + time_size);
    notebook_.erase(key);
    notebook_.erase(task_key_ + bucket_note + spelled);
    notebook_.erase_all(task_key_ + group_note + spelled);
    const Id id = read_id(spelled);
    purged_[id.span] = std::max(purged_[id.span], id.start);
  }
  if (expired.empty()) return;
  state::Note times;
  std::ranges::transform(purged_, std::back_inserter(times), spell);
  notebook_.put(task_key_ + purged_note, std::move(times));
}

}  // namespace setsuna
