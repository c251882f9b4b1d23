#include <set>
#include <span>

#include "setsuna/base/text.hpp"
#include "setsuna/config/config.hpp"

namespace setsuna {
namespace {

using Blocks = std::span<const Block>;

bool retags(const Block& block) {
  return block.type == "retag" ||
         (block.kind == Block::Kind::match && std::ranges::any_of(block.inner, retags));
}

/// The match that is sure to take a tag, or null.
const Block* taker_of(Blocks blocks, const std::string& tag) {
  for (const Block& block : blocks) {
    // An expression may fit the examples of a pattern, and not all its tags.
    if (block.kind != Block::Kind::match || block.pattern.examples().empty() ||
        !block.pattern.fits(tag))
      continue;
    if (block.inner.empty()) return &block;
    if (const Block* inner = retags(block) ? nullptr : taker_of(block.inner, tag)) return inner;
  }
  return nullptr;
}

/// A match among `earlier` such that they take all that a pattern fits, or null.
const Block* shadow_over(const TagPattern& pattern, Blocks earlier) {
  std::vector<std::string> tags = pattern.examples();
  if (tags.empty()) tags = TagPattern().examples();
  const auto is_taken = [&](const std::string& tag) { return taker_of(earlier, tag) != nullptr; };
  return std::ranges::all_of(tags, is_taken) ? taker_of(earlier, tags.back()) : nullptr;
}

class Explorer {
 public:
  explicit Explorer(const Pipeline& pipeline) : pipeline_(pipeline) {}

  std::vector<std::string> explore() {
    enter(std::string(error_label));
    for (const SourceSettings& source : pipeline_.sources) {
      walk(source.blocks, {});
      if (shadow_over(TagPattern(), source.blocks) == nullptr)
        enter(source.label.value_or(std::string(root_label)));
    }
    for (const auto& [name, label] : pipeline_.labels) {
      if (!entered_.contains(name))
        tell(label.place, fmt::format("nothing is sent to <label {}>", name));
    }
    if (!entered_.contains(std::string(root_label))) {
      for (const Block& block : pipeline_.blocks)
        tell(block.place, "no source sends to the top level");
    }
    return std::move(messages_);
  }

 private:
  void enter(const std::string& name) {
    if (!entered_.insert(name).second) return;
    if (name == root_label) return walk(pipeline_.blocks, {});
    if (const auto label = pipeline_.labels.find(name); label != pipeline_.labels.end())
      walk(label->second.blocks, {});
  }

  /// Records here fit the patterns of the blocks `around`, until something changes their tags.
  void walk(Blocks blocks, std::vector<const Block*> around) {
    size_t first = 0;
    for (size_t i = 0; i < blocks.size(); ++i) {
      const Block& block = blocks[i];
      const auto excludes = [&](const Block* outer) {
        return !outer->pattern.may_overlap(block.pattern);
      };
      if (const Block* shadow = shadow_over(block.pattern, blocks.subspan(first, i - first))) {
        tell(block.place, fmt::format("the <match> at {} takes its records first", shadow->place));
      } else if (const auto outer = std::ranges::find_if(around, excludes); outer != around.end()) {
        tell(block.place, fmt::format("no tag fits both it and the block at {}", (*outer)->place));
      } else {
        visit(block, around);
        if (!retags(block)) continue;
        first = i + 1;
        around.clear();
      }
    }
  }

  void visit(const Block& block, std::vector<const Block*> around) {
    around.push_back(&block);
    walk(block.inner, std::move(around));
    if (block.label) enter(*block.label);
    // Events and rows enter at the top.
    const bool has_buffer =
        block.kind == Block::Kind::match && !is_one_of(block.type, {"", "stdout", "null"});
    if (!block.stream.rules.empty() || has_buffer || block.kind == Block::Kind::rollup)
      enter(std::string(root_label));
  }

  void tell(const std::string& place, std::string_view why) {
    messages_.push_back(fmt::format("{}: no record can reach this block: {}", place, why));
  }

  const Pipeline& pipeline_;
  std::set<std::string> entered_;
  std::vector<std::string> messages_;
};

}  // namespace

std::vector<std::string> find_unreachable(const Pipeline& pipeline) {
  return Explorer(pipeline).explore();
}

}  // namespace setsuna
