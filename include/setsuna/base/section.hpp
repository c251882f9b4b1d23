#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "setsuna/base/error.hpp"
#include "setsuna/base/option.hpp"

namespace setsuna {

/// A key of a configuration file, with its value.
struct Entry {
  /// In lower case, with `_` for `-`.
  std::string key;
  /// None if the key stands alone.
  std::optional<std::string> value;
  /// `file:line`.
  std::string place;
  /// That file's, which relative paths start from.
  std::string folder;
};

class Mistakes;

/// `<name argument> … </name>`.
struct Section {
  /// Removes the entries of a key, and gives the first. A second is a mistake of the file's.
  std::optional<Entry> take(std::string_view key, Mistakes& mistakes);
  /// The same text for sections that have the same name, argument and entries.
  [[nodiscard]] std::string fingerprint() const;

  /// In lower case.
  std::string name;
  std::string argument;
  std::string place;
  std::vector<Entry> entries;
  std::vector<Section> sections;
};

class MissingKey : public Error {
 public:
  using Error::Error;
};

/// Gathers what is wrong, so that one run can name it all.
class Mistakes {
 public:
  /// `place` may be empty.
  void add(std::string_view place, std::string_view message);

  /// Notes an Error that `work` throws.
  template <typename Work>
  void attempt(std::string_view place, const Work& work) {
    const size_t before = size();
    try {
      work();
    } catch (const MissingKey& error) {
      // It may be the key that was misspelled, or had a bad value.
      if (size() == before) add(place, error.what());
    } catch (const Error& error) {
      add(place, error.what());
    }
  }

  [[nodiscard]] size_t size() const { return count_; }
  /// Further ones are only counted.
  [[nodiscard]] bool is_full() const { return count_ >= most_named; }
  /// Throws one Error with them all, in the order of their lines.
  void throw_if_any() const;

 private:
  static constexpr size_t most_named = 50;

  std::vector<std::string> messages_;
  size_t count_ = 0;
};

/// An option's name as a key: `on_change` for `--on-change`.
std::string key_for(std::string_view option_name);

/// What to give an option whose value help calls `kind`. A FILE, a pattern of FILES, a template of
/// PATHS and the program of a COMMAND are found from the entry's folder. Throws Error if a value is
/// needed.
std::string value_for(const Entry& entry, std::string_view kind);

Error unknown_key(const Section& section, const Entry& entry,
                  const std::vector<std::string>& known);

/// For a section that takes no more keys.
inline void refuse_keys(const Section& section, Mistakes& mistakes) {
  for (const Entry& entry : section.entries)
    mistakes.add(entry.place, unknown_key(section, entry, {}).what());
}

/// Sets `settings` by a section's entries.
template <typename Settings>
void read_keys(const Section& section,
               std::type_identity_t<std::span<const Option<Settings>>> options, Settings& settings,
               Mistakes& mistakes) {
  std::vector<std::string> known;
  for (const auto& option : options) known.push_back(key_for(option.name));
  std::set<std::string> given;
  for (const Entry& entry : section.entries) {
    mistakes.attempt(entry.place, [&] {
      const auto name = std::ranges::find(known, entry.key);
      if (name == known.end()) throw unknown_key(section, entry, known);
      const auto& option = options[static_cast<size_t>(name - known.begin())];
      if (!given.insert(entry.key).second && option.use == Option<Settings>::Use::once)
        throw Error("{} is given twice", entry.key);
      const std::string value = value_for(entry, option.value);
      at_place(entry.key, [&] { option.set(settings, value); });
    });
  }
}

/// Throws Error if the key has not been given.
template <typename Value>
const Value& needed(const std::optional<Value>& value, std::string_view key) {
  if (!value) throw MissingKey("it needs the key {}", key);
  return *value;
}

}  // namespace setsuna
