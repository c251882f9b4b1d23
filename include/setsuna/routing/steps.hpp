#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "setsuna/record/batch.hpp"

/// What the router hands records to. Engine thread only.
namespace setsuna {

/// Where a filter puts each record that it was given, in their order.
class FilterSink {
 public:
  virtual ~FilterSink() = default;
  virtual void pass(Batch batch) = 0;
  virtual void drop(size_t records) = 0;
  /// It could not do its work on these, which are as they came.
  virtual void fail(Batch batch, std::string_view cause) = 0;
};

class Filter {
 public:
  virtual ~Filter() = default;
  /// Until this it has only read files, and has no thread. It may be called again.
  virtual void start() {}
  /// Those that it is known to add to any record.
  [[nodiscard]] virtual Columns added_columns() const { return {}; }
  /// If so, it is shown what we have made only where a pattern names that.
  [[nodiscard]] virtual bool drops_records() const { return false; }
  /// The sink may hand it other records before it returns.
  virtual void apply(Batch batch, FilterSink& sink) = 0;
};

class Output {
 public:
  virtual ~Output() = default;
  virtual void write(const Batch& batch) = 0;
};

/// The names of those who made a record, each out of the one before. Empty for one from outside.
using Lineage = std::vector<std::string>;

/// Reads records as they go by, and may make others of them, as a stream does.
class Keeper {
 public:
  virtual ~Keeper() = default;
  [[nodiscard]] virtual const std::string& name() const = 0;
  /// Returns whether it has had a use for them.
  virtual bool keep(const Batch& batch, const Lineage& lineage) = 0;
};

}  // namespace setsuna
