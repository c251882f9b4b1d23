#include "wiring.hpp"

#include "setsuna/base/duration.hpp"
#include "setsuna/base/names.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/filters/filters.hpp"

namespace setsuna {
namespace {

class Wirer {
 public:
  Wirer(const Pipeline& pipeline, const WiringContext& context, Mistakes& mistakes)
      : pipeline_(pipeline),
        context_(context),
        mistakes_(mistakes),
        present_(context.present != nullptr ? *context.present : none_) {}

  std::unique_ptr<Wiring> wire() {
    // Streams and labels may be named before they are written.
    for_each_block(pipeline_, [&](const Block& block) {
      if (block.kind == Block::Kind::stream) declare(block.stream);
    });
    labels_[std::string(root_label)] = wiring_->top = &wiring_->buses.emplace_back();
    for (const auto& [name, label] : pipeline_.labels)
      labels_[name] = &wiring_->buses.emplace_back();
    if (const auto errors = labels_.find(std::string(error_label)); errors != labels_.end())
      wiring_->errors = errors->second;

    fill(*wiring_->top, pipeline_.blocks);
    for (const auto& [name, label] : pipeline_.labels) fill(*labels_[name], label.blocks);
    for (const SourceSettings& source : pipeline_.sources) {
      Bus& own = fill(wiring_->buses.emplace_back(), source.blocks);
      mistakes_.attempt(source.place, [&] { add_source(source, own); });
    }
    for_each_block(pipeline_, [&](const Block& block) {
      if (block.kind == Block::Kind::stream) fit_window(block);
    });
    return std::move(wiring_);
  }

 private:
  [[nodiscard]] bool in_daemon() const { return pipeline_.file.has_value(); }

  Wiring::KnownStream& know(std::string_view name) {
    Wiring::KnownStream& known = wiring_->streams[upper_case(name)];
    if (known.stream) return known;
    const auto old = present_.streams.find(upper_case(name));
    known.stream = old != present_.streams.end() ? old->second.stream
                                                 : std::make_shared<Stream>(std::string(name));
    return known;
  }

  void declare(const StreamSettings& settings) {
    Wiring::KnownStream& known = know(settings.name);
    known.use = {.is_own = true,
                 .is_published = pipeline_.publishes,
                 .is_named = pipeline_.publishes && settings.is_named,
                 .length = settings.window.value_or(known.use.length),
                 .declared_columns = settings.format.columns};
  }

  Bus& fill(Bus& bus, const std::vector<Block>& blocks) {
    Columns added;
    for (const Block& block : blocks) {
      Bus& inner = fill(wiring_->buses.emplace_back(), block.inner);
      mistakes_.attempt(block.place, [&] {
        Bus::Step step{block.pattern, block.place};
        if (block.kind == Block::Kind::stream) {
          step.work = &add_stream(block.stream, added);
        } else if (block.kind == Block::Kind::rollup) {
          step.work = &add_rollup(block);
        } else if (block.type == "copy" && block.kind == Block::Kind::filter) {
          step.work = Bus::Copy{block.label ? &label(*block.label) : &inner};
        } else if (block.kind == Block::Kind::filter) {
          Filter& filter = add_filter(block);
          if (!in_daemon()) added = filter.added_columns();
          step.work = &filter;
        } else if (!block.type.empty()) {
          step.work = &add_output(block);
        } else if (block.label) {
          step.work = Bus::Jump{&label(*block.label)};
        } else {
          step.work = Bus::Nest{&inner};
        }
        bus.add(std::move(step));
      });
    }
    return bus;
  }

  Bus& label(const std::string& name) {
    if (const auto known = labels_.find(name); known != labels_.end()) return *known->second;
    std::vector<std::string> names;
    for (const auto& [each, bus] : labels_) names.push_back(each);
    throw Error("there is no <label {}>\n  {}The labels are: {}", name, did_you_mean(name, names),
                join(names, " "));
  }

  /// Parts may have state, so two that are written alike are still two.
  template <typename Part, typename Make>
  static Part& keep_or_make(const std::multimap<std::string, std::shared_ptr<Part>>& present,
                            std::multimap<std::string, std::shared_ptr<Part>>& next,
                            const std::string& fingerprint, const Make& make) {
    const auto [first, end] = present.equal_range(fingerprint);
    const auto twins = static_cast<int64_t>(next.count(fingerprint));
    return *next.emplace(fingerprint, twins < std::distance(first, end)
                                          ? std::next(first, twins)->second
                                          : make())
                ->second;
  }

  Filter& add_filter(const Block& block) {
    return keep_or_make(
        present_.filters, wiring_->filters, block.type + block.keys.fingerprint(),
        [&] { return std::shared_ptr(make_filter(block.type, block.keys, mistakes_)); });
  }

  Output& add_output(const Block& block) {
    std::string fingerprint = block.type + block.keys.fingerprint();
    for (const Section& inner : block.keys.sections) fingerprint += inner.fingerprint();
    const OutputParts& parts = keep_or_make(present_.outputs, wiring_->outputs, fingerprint, [&] {
      const OutputContext context{context_.printer, context_.process.state_folder.value_or(""),
                                  context_.process.syncs};
      return std::make_shared<OutputParts>(make_output(block.type, block.keys, context, mistakes_));
    });
    if (parts.archive) wiring_->archives.add(*parts.archive);
    for (const auto& outbox : parts.outboxes) {
      NamedOutbox named(*outbox, block.type, fingerprint);
      while (std::ranges::count(wiring_->outboxes, named.folder, &NamedOutbox::folder) > 0) {
        if (outbox->settings().id) throw Error("another output has the id {}", named.folder);
        named.folder += '_';
      }
      wiring_->outboxes.push_back(std::move(named));
    }
    return *parts.output;
  }

  Rollup& add_rollup(const Block& block) {
    const auto old =
        std::ranges::find(present_.rollups, block.fingerprint, &StandingRollup::fingerprint);
    return wiring_->rollups
        .emplace_back(
            old != present_.rollups.end()
                ? *old
                : std::make_shared<StandingRollup>(block, context_.surroundings.produce, mistakes_))
        ->rollup;
  }

  /// A one-liner's stream also has the columns that its filter `adds`.
  RuledStream& add_stream(const StreamSettings& settings, const Columns& adds) {
    Wiring::KnownStream& own = know(settings.name);
    Columns& declared = own.use.declared_columns;
    if (!declared.empty()) declared.insert(declared.end(), adds.begin(), adds.end());
    // A new stream is nobody's yet, and its rules are checked against what it is known to have.
    if (!present_.streams.contains(upper_case(settings.name))) own.stream->set_use(own.use);

    RuledStream& stream =
        wiring_->ruled_streams.emplace_back(settings, own.stream, context_.surroundings);
    for (const RuleSettings& rule : settings.rules)
      mistakes_.attempt(rule.place, [&] { stream.add(add_rule(rule, settings, own.stream)); });
    return stream;
  }

  std::shared_ptr<StandingRule> add_rule(const RuleSettings& settings, const StreamSettings& stream,
                                         const std::shared_ptr<Stream>& own) {
    const auto find_stream = [&](std::string_view name) {
      return context_.shares || wiring_->streams.contains(upper_case(name)) ? know(name).stream
                                                                            : nullptr;
    };
    const std::string fingerprint = upper_case(stream.name) + " " + settings.fingerprint;
    const auto old = present_.rules.find(fingerprint);
    std::shared_ptr<StandingRule> rule =
        old != present_.rules.end()
            ? old->second
            : std::make_shared<StandingRule>(
                  settings, own,
                  StandingRule::Surroundings{context_.printer, context_.pace, context_.store,
                                             in_daemon(), find_stream});
    if (stream.format.scales_sizes) rule->rule.refuse_sizes();
    for (const auto& each : rule->streams) {
      const std::string& name = each->window().name();
      if (!find_stream(name)) throw Error("there is no stream {}", name);
      know(name).readers.push_back(rule.get());
    }
    return wiring_->rules[fingerprint] = std::move(rule);
  }

  void fit_window(const Block& block) {
    Wiring::KnownStream& own = know(block.stream.name);
    for (const StandingRule* reader : own.readers) {
      for (const auto& query : reader->database.queries()) {
        for (const auto& [window, look_back] : query->reads()) {
          Stream::Use& use = know(window->name()).use;
          use.is_read = true;
          use.look_back = std::max(use.look_back, look_back.least);
          if (&use != &own.use) continue;
          if (!block.stream.window) use.length = std::max(use.length, look_back.most);
          if (look_back.least <= use.length) continue;
          mistakes_.add(block.place,
                        fmt::format("{0}: it looks back {1}, but -atime keeps only {2}\n  use "
                                    "-atime {1}, or leave -atime out",
                                    query->spec().origin, format_duration(look_back.least),
                                    format_duration(use.length)));
        }
      }
    }
  }

  void add_source(const SourceSettings& settings, Bus& own_blocks) {
    const auto is_free_twin = [&](const Wiring::Entrance& old) {
      return old.fingerprint == settings.fingerprint && !old.source->has_ended() &&
             std::ranges::count(wiring_->entrances, old.source, &Wiring::Entrance::source) == 0;
    };
    const auto old = std::ranges::find_if(present_.entrances, is_free_twin);
    // A one-liner has one card for all its parts.
    InputCounters* counters = in_daemon() || wiring_->ruled_streams.empty()
                                  ? nullptr
                                  : &wiring_->ruled_streams.front().own().counters().input;
    const auto twins = std::ranges::count(wiring_->entrances, settings.fingerprint,
                                          &Wiring::Entrance::fingerprint);
    std::shared_ptr<Source> source =
        old != present_.entrances.end()
            ? old->source
            : std::make_shared<Source>(settings.inputs, counters, context_.store,
                                       fmt::format("{} {}", twins, settings.fingerprint));
    for (const Claim& claim : in_daemon() ? source->claims() : std::vector<Claim>()) {
      for (const auto& [held, place] : claims_) {
        if (claim.clashes_with(held))
          throw Error("{} is taken by the source at {}", claim.what, place);
      }
      claims_.emplace_back(claim, settings.place);
    }
    wiring_->entrances.push_back({std::move(source), settings.fingerprint, &own_blocks,
                                  settings.label ? &label(*settings.label) : wiring_->top});
  }

  const Pipeline& pipeline_;
  const WiringContext& context_;
  Mistakes& mistakes_;
  const Wiring none_;
  const Wiring& present_;
  std::unique_ptr<Wiring> wiring_ = std::make_unique<Wiring>();
  std::map<std::string, Bus*> labels_;
  /// Each port that a source wants, with the place of that source.
  std::vector<std::pair<Claim, std::string>> claims_;
};

}  // namespace

std::unique_ptr<Wiring> wire(const Pipeline& pipeline, const WiringContext& context,
                             Mistakes& mistakes) {
  return Wirer(pipeline, context, mistakes).wire();
}

}  // namespace setsuna
