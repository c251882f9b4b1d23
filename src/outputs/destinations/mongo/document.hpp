#pragma once

#include <memory>
#include <string_view>

#include "library.hpp"
#include "setsuna/record/field.hpp"

namespace setsuna {

/// BSON that is being built. Nothing in a field is ever read as an operator or as extended JSON.
class MongoDocument {
 public:
  // Each throws Refusal for a key that BSON cannot hold.
  MongoDocument& add(std::string_view key, Field field);
  MongoDocument& add(std::string_view key, const MongoDocument& inner);

  [[nodiscard]] bson_t* get() const { return bson_.get(); }

 private:
  // By the name of the struct, as a template cannot take the alignment that `bson_t` adds.
  std::unique_ptr<_bson_t, void (*)(_bson_t*)> bson_{LOADED(bson_new)(), LOADED(bson_destroy)};
};

}  // namespace setsuna
