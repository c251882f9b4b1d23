#include "setsuna/share/card.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "setsuna/base/error.hpp"
#include "setsuna/base/files.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/random_id.hpp"
#include "setsuna/record/batch_builder.hpp"

namespace setsuna::share {
namespace {

constexpr std::string_view card_suffix = ".process";

std::string card_name(const std::string& id) { return id + std::string(card_suffix); }

std::string dossier_name(const std::string& id) { return id + ".dossier"; }

// Process ids come again, and containers that share memory have the same ones.
const std::string& own_start() {
  static const std::string start = fmt::format("{}-{}-", getpid(), random_id());
  return start;
}

std::string pack(const Profile& profile) {
  return pack_names({std::to_string(profile.pid),
                     std::to_string(profile.started.time_since_epoch().count()), profile.stream,
                     profile.named ? "named" : "", std::to_string(profile.window.count()),
                     profile.input, profile.rule_name, profile.rule, profile.file, profile.output,
                     profile.rollup});
}

std::optional<Profile> unpack(std::string_view bytes) {
  const BatchView packed(bytes.data());
  if (!packed.is_sound(bytes.size()) || packed.columns() != 11) return std::nullopt;
  const Columns texts = unpack_names(packed);
  const Value pid = first_number(texts[0]);
  const Value started = first_number(texts[1]);
  const Value window = first_number(texts[4]);
  if (!pid.is_integer() || !started.is_integer() || !window.is_integer()) return std::nullopt;
  return Profile{static_cast<int>(pid.integer()),
                 Instant(Duration(started.integer())),
                 texts[2],
                 !texts[3].empty(),
                 Duration(window.integer()),
                 texts[5],
                 texts[6],
                 texts[7],
                 texts[8],
                 texts[9],
                 texts[10]};
}

}  // namespace

Descriptor OwnBoard::publish(Membership& database, const std::string& id, const Profile& profile) {
  id_ = id;
  const std::string packed = pack(profile);
  return database.create(
      card_name(id), sizeof(Board) + packed.size(), Membership::Place::anywhere, [&](int file) {
        if (flock(file, LOCK_EX | LOCK_NB) != 0) return errno;
        const int code = write_all(file, std::string(memory_->data(), sizeof(Board)) + packed);
        if (code == 0) memory_->replace(file);
        return code;
      });
}

void OwnBoard::answer(Membership& database, std::string_view dossier) const {
  try {
    database.create(dossier_name(id_), dossier.size(), Membership::Place::anywhere,
                    [&](int file) { return write_all(file, dossier); });
  } catch (const Error&) {
    // The streams' publishers report what is wrong with the database.
  }
}

Card::Card(std::string id, Descriptor file, Profile profile)
    : id_(std::move(id)),
      file_(std::move(file)),
      board_(file_.number(), sizeof(Board)),
      profile_(std::move(profile)) {
  static_cast<void>(is_alive());
}

std::unique_ptr<Card> Card::open(const Membership& database, const std::string& id) {
  std::optional<Descriptor> file = database.open(card_name(id));
  if (!file) return nullptr;
  std::string packed(
      std::max<size_t>(static_cast<size_t>(lseek(file->number(), 0, SEEK_END)), sizeof(Board)) -
          sizeof(Board),
      '\0');
  if (pread(file->number(), packed.data(), packed.size(), sizeof(Board)) != std::ssize(packed))
    return nullptr;
  std::optional<Profile> profile = unpack(packed);
  return profile ? std::make_unique<Card>(id, std::move(*file), std::move(*profile)) : nullptr;
}

std::vector<std::string> Card::ids(const Membership& database) {
  std::vector<std::string> found;
  for (const std::string& file : database.files()) {
    if (file.ends_with(card_suffix))
      found.push_back(file.substr(0, file.size() - card_suffix.size()));
  }
  return found;
}

std::vector<std::unique_ptr<Card>> Card::open_all(const Membership& database) {
  std::vector<std::unique_ptr<Card>> cards;
  for (const std::string& id : ids(database)) {
    if (auto card = open(database, id)) cards.push_back(std::move(card));
  }
  std::ranges::sort(cards, {}, [](const auto& card) { return card->profile().started; });
  return cards;
}

std::string Card::ask(const Membership& database, Topic topic) const {
  if (topic == Topic::rule) board().wants_rule_until = wall_time() + std::chrono::seconds(5);
  board().is_asked = true;
  const std::optional<Descriptor> file = database.open(dossier_name(id_));
  return file ? read_all(*file, dossier_name(id_)) : "";
}

bool Card::writes(std::string_view stream) const {
  return profile_.named && board().dropped_at.load() == Instant() &&
         same_name(profile_.stream, stream);
}

bool Card::is_alive() const {
  if (file_.number() >= 0 && flock(file_.number(), LOCK_SH | LOCK_NB) == 0) file_ = {};
  return file_.number() >= 0;
}

bool Card::is_stale() const { return file_.number() >= 0 && file_.is_unlinked(); }

bool Card::is_dropped(Instant now) const {
  const Instant dropped_at = board().dropped_at;
  return (dropped_at != Instant() && dropped_at + step() <= now) ||
         (!profile_.named && !is_alive());
}

bool Card::is_over(Instant now, Duration window) const {
  return !is_alive() &&
         (is_dropped(now) ||
          std::max(board().last_time.load(), profile_.started) + step() + window <= now);
}

Duration stream_window(const Profile& writer, const Cards& cards) {
  Duration longest = writer.window;
  for (const auto& card : cards) {
    if (writer.named && card->profile().window > longest && card->writes(writer.stream))
      longest = card->profile().window;
  }
  return longest;
}

std::string make_card_id() {
  static std::atomic<int64_t> made = 0;
  return fmt::format("{}{}", own_start(), made++);
}

bool is_own_card(std::string_view id) { return id.starts_with(own_start()); }

std::string segment_name(const std::string& id, int64_t number) {
  return fmt::format("{}.{}", id, number);
}

void remove_files(const Membership& database, const std::string& id, Board& board) {
  const int64_t end = board.end_segment;
  board.last_removed = board.last_time.load();
  // A process that was killed may have been making one more.
  for (int64_t number = board.first_segment.exchange(end); number <= end; ++number)
    database.remove(segment_name(id, number));
  database.remove(segment_name(id, end) + ".draft");
  database.remove(dossier_name(id));
  database.remove(dossier_name(id) + ".draft");
  database.remove(card_name(id));
}

}  // namespace setsuna::share
