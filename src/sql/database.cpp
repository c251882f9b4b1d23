#include "setsuna/sql/database.hpp"

#include "sqlite/connection.hpp"

namespace setsuna::sql {

Database::Database(Duration timeout, const Window& own, StreamSource other_streams)
    : connection_(std::make_unique<Connection>(timeout, std::move(other_streams))) {
  connection_->attach(own);
}

Database::~Database() = default;

Query& Database::add(QuerySpec spec) {
  return *queries_.emplace_back(std::make_unique<Query>(*connection_, std::move(spec)));
}

void Database::prepare() {
  for (const auto& query : queries_) query->unprepare();
  connection_->redeclare();
  for (const auto& query : queries_) query->prepare();
}

void Database::catch_up(const Moment& moment) {
  for (const auto& query : queries_) query->catch_up(moment);
}

void Database::expire() {
  for (const auto& query : queries_) query->expire();
}

int64_t Database::rows_visited() const { return connection_->rows_visited; }

}  // namespace setsuna::sql
