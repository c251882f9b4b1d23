#include <absl/cleanup/cleanup.h>
#include <endian.h>

#include <array>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "buffered.hpp"
#include "document.hpp"
#include "setsuna/base/hash.hpp"
#include "setsuna/base/text.hpp"
#include "setsuna/record/order.hpp"

namespace setsuna {
namespace {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

constexpr Field no{"false", FieldType::boolean};
constexpr Field yes{"true", FieldType::boolean};

struct Settings : BufferSettings {
  std::string uri = "mongodb://127.0.0.1:27017";
  std::optional<std::string> database;
  std::optional<std::string> collection;
  std::optional<std::string> user;
  std::optional<std::string> password;
};

using Key = Option<Settings>;
using Text = std::string_view;

// clang-format off
constexpr std::array mongo_keys{
    Key{"connection_string", "URI", "", [](Settings& s, Text uri) { s.uri = parse_text(uri); }},
    Key{"database", "NAME", "", [](Settings& s, Text name) { s.database = parse_fixed_name(name); }},
    Key{"collection", "NAME", "", [](Settings& s, Text name) { s.collection = parse_fixed_name(name); }},
    Key{"username", "NAME", "", [](Settings& s, Text name) { s.user = name; }},
    Key{"password", "SECRET", "", [](Settings& s, Text secret) { s.password = secret; }}};
// clang-format on

/// Its message is our own, as the library's would repeat a password.
Owned<mongoc_uri_t> make_uri(const Settings& settings) {
  static std::once_flag once;
  std::call_once(once, [] {
    LOADED(mongoc_init)();
    LOADED(mongoc_log_set_handler)(nullptr, nullptr);
  });
  Owned<mongoc_uri_t> uri(LOADED(mongoc_uri_new)(settings.uri.c_str()), LOADED(mongoc_uri_destroy));
  if (!uri) throw Error("connection_string: expected mongodb://HOST:PORT/DATABASE");
  if (settings.user) LOADED(mongoc_uri_set_username)(uri.get(), settings.user->c_str());
  if (settings.password) LOADED(mongoc_uri_set_password)(uri.get(), settings.password->c_str());
  // Nothing else can end its waits.
  for (const auto& [option, milliseconds] : {std::pair(MONGOC_URI_CONNECTTIMEOUTMS, 5'000),
                                             std::pair(MONGOC_URI_SOCKETTIMEOUTMS, 30'000)})
    LOADED(mongoc_uri_set_option_as_int32)
  (uri.get(), option, LOADED(mongoc_uri_get_option_as_int32)(uri.get(), option, milliseconds));
  return uri;
}

/// A record as it is written.
struct Write {
  Write(const Batch& batch, const Record& record, uint64_t own_id) {
    const size_t id_place = place_of(*record.columns, "_id");
    const size_t version_place = place_of(*record.columns, "_version");
    if (id_place < record.columns->size()) id = record.field(id_place);
    id.is_null() ? add_id(batch.event_time(record.index), own_id) : void(document.add("_id", id));
    for (size_t place = 0; place < record.columns->size(); ++place) {
      const Field field = record.field(place);
      if (place == version_place && is_json_number(field.text)) {
        document.add("_version", version = {field.text, FieldType::number});
      } else if (place != id_place && field.type != FieldType::absent) {
        document.add((*record.columns)[place], field);
      }
    }
  }

  /// The same at each attempt, so that a second one finds the first's documents.
  void add_id(EventTime time, uint64_t own_id) const {
    const uint32_t seconds =
        htobe32(static_cast<uint32_t>(time.time_since_epoch() / std::chrono::seconds(1)));
    const uint64_t rest = htobe64(own_id);
    bson_oid_t object_id{};
    std::memcpy(&object_id.bytes[0], &seconds, sizeof seconds);
    std::memcpy(&object_id.bytes[sizeof seconds], &rest, sizeof rest);
    LOADED(bson_append_oid)(document.get(), "_id", -1, &object_id);
  }

  [[nodiscard]] bool replaces(const Write& earlier) const {
    return holds(version.value(), Relation::at_most, earlier.version.value()) != true;
  }

  /// If a higher version is there, nothing is selected, and the upsert fails as a duplicate.
  [[nodiscard]] MongoDocument selector() const {
    MongoDocument selected;
    selected.add("_id", MongoDocument().add("$eq", id));
    if (!version.is_null())
      selected.add("_version", MongoDocument().add("$not", MongoDocument().add("$gte", version)));
    return selected;
  }

  MongoDocument document;
  Field id = absent_field;
  Field version = absent_field;
};

/// Throws unless all that has failed is there already.
void check_failure(const bson_t& reply, const bson_error_t& error) {
  // The codes that tell of the server, as when it steps down or is full. Others tell of a document.
  constexpr std::array passing{1,     6,     7,     13,    18,    24,    46,   50,    63,
                               82,    89,    91,    112,   117,   133,   134,  146,   150,
                               166,   189,   202,   262,   365,   8000,  9001, 10107, 11600,
                               11601, 11602, 12501, 13388, 13435, 13436, 14031};
  if (error.domain == MONGOC_ERROR_BSON) throw Refusal("{}", excerpt(error.message));
  bson_iter_t list;
  bson_iter_t each;
  if (error.domain != MONGOC_ERROR_SERVER || LOADED(bson_has_field)(&reply, "writeConcernErrors") ||
      LOADED(bson_has_field)(&reply, "errorReplies") ||
      !LOADED(bson_iter_init_find)(&list, &reply, "writeErrors") ||
      !LOADED(bson_iter_recurse)(&list, &each))
    throw Error("{}", error.message);

  bool has_any = false;
  for (; LOADED(bson_iter_next)(&each); has_any = true) {
    bson_iter_t member;
    const auto find = [&](const char* key) {
      return LOADED(bson_iter_recurse)(&each, &member) && LOADED(bson_iter_find)(&member, key);
    };
    const int64_t code = find("code") ? LOADED(bson_iter_as_int64)(&member) : 0;
    const Text message = find("errmsg") ? LOADED(bson_iter_utf8)(&member, nullptr) : "";
    if (code == MONGOC_ERROR_DUPLICATE_KEY && message.find(" index: _id_ ") != Text::npos) continue;
    if (std::ranges::count(passing, code) == 0) throw Refusal("{}", excerpt(message));
    throw Error("{}", excerpt(message));
  }
  if (!has_any) throw Error("{}", error.message);
}

struct Bulk {
  /// Nothing can interrupt the library's waits. So a thread does them, and is left behind at a
  /// stop.
  static void execute(Bulk bulk, const StopFlag& stop) {
    std::packaged_task<void(Bulk)> task([](Bulk own) {
      bson_t reply;
      bson_error_t error{};
      const bool is_done =
          LOADED(mongoc_bulk_operation_execute)(own.operation.get(), &reply, &error) != 0;
      const absl::Cleanup free = [&] { LOADED(bson_destroy)(&reply); };
      if (!is_done) check_failure(reply, error);
    });
    std::future<void> end = task.get_future();
    std::thread(std::move(task), std::move(bulk)).detach();
    while (end.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      if (stop.is_raised()) throw Error("setsuna is ending");
    }
    end.get();
  }

  std::shared_ptr<mongoc_client_t> client;
  Owned<mongoc_bulk_operation_t> operation;
};

class MongoDestination final : public Destination {
 public:
  explicit MongoDestination(const Settings& settings)
      : uri_(make_uri(settings)), collection_(needed(settings.collection, "collection")) {
    const char* const in_uri = LOADED(mongoc_uri_get_database)(uri_.get());
    database_ =
        !settings.database && in_uri != nullptr ? in_uri : needed(settings.database, "database");
    const mongoc_host_list_t* const hosts = LOADED(mongoc_uri_get_hosts)(uri_.get());
    name_ = fmt::format(
        "mongo {} {}.{}",
        hosts != nullptr ? hosts->host_and_port : LOADED(mongoc_uri_get_srv_hostname)(uri_.get()),
        database_, collection_);
  }

  [[nodiscard]] std::string name() const override { return name_; }

  void send(const Parcel& parcel, const StopFlag& stop) override {
    // Of the records with one _id, only the one that would stay: a bulk write keeps no order.
    std::map<std::pair<FieldType, Text>, Write> replacements;
    std::vector<Write> writes;
    uint64_t own_id = stable_hash(parcel.chunk_id) + static_cast<uint64_t>(parcel.first);
    parcel.for_each([&](const Batch& batch, const Record& record) {
      Write write(batch, record, own_id++);
      const std::pair id(write.id.type, write.id.text);
      if (write.id.is_null()) {
        writes.push_back(std::move(write));
      } else if (const auto earlier = replacements.find(id);
                 earlier == replacements.end() || write.replaces(earlier->second)) {
        replacements.insert_or_assign(id, std::move(write));
      }
    });
    for (auto& [id, write] : replacements) writes.push_back(std::move(write));

    // Each is one command, so the failure of one cannot hide behind the duplicates of another.
    for (std::span<const Write> rest = writes; !rest.empty();) {
      Bulk bulk = start_bulk();
      rest = rest.subspan(add_some(bulk.operation.get(), rest));
      Bulk::execute(std::move(bulk), stop);
    }
  }

 private:
  /// Returns how many.
  static size_t add_some(mongoc_bulk_operation_t* bulk, std::span<const Write> writes) {
    constexpr size_t most_writes = 10'000;
    constexpr size_t most_bytes = 4UL << 20;
    MongoDocument plain;
    MongoDocument upsert;
    plain.add("validate", no);
    upsert.add("validate", no).add("upsert", yes);

    bson_error_t error{};
    size_t count = 0;
    for (size_t bytes = 0; const Write& write : writes) {
      const bson_t* const document = write.document.get();
      bytes += document->len;
      if (count > 0 && (count == most_writes || bytes > most_bytes ||
                        write.id.is_null() != writes[0].id.is_null()))
        break;
      const bool is_added =
          write.id.is_null()
              ? LOADED(mongoc_bulk_operation_insert_with_opts)(bulk, document, plain.get(), &error)
              : LOADED(mongoc_bulk_operation_replace_one_with_opts)(bulk, write.selector().get(),
                                                                    document, upsert.get(), &error);
      if (!is_added) throw Refusal("{}", excerpt(error.message));
      ++count;
    }
    return count;
  }

  Bulk start_bulk() {
    if (!client_) {
      // Not before now, as this may look up names.
      bson_error_t error{};
      mongoc_client_t* const client =
          LOADED(mongoc_client_new_from_uri_with_error)(uri_.get(), &error);
      if (client == nullptr) throw Error("{}", error.message);
      client_.reset(client, LOADED(mongoc_client_destroy));
      LOADED(mongoc_client_set_error_api)(client, MONGOC_ERROR_API_VERSION_2);
    }
    const Owned<mongoc_collection_t> collection(
        LOADED(mongoc_client_get_collection)(client_.get(), database_.c_str(), collection_.c_str()),
        LOADED(mongoc_collection_destroy));
    return {client_,
            {LOADED(mongoc_collection_create_bulk_operation_with_opts)(
                 collection.get(), MongoDocument().add("ordered", no).get()),
             LOADED(mongoc_bulk_operation_destroy)}};
  }

  Owned<mongoc_uri_t> uri_;
  std::string collection_;
  std::string database_;
  std::string name_;
  std::shared_ptr<mongoc_client_t> client_;
};

}  // namespace

OutputParts make_mongo_output(const Section& keys, const OutputContext& /*context*/,
                              Mistakes& mistakes) {
  Settings settings;
  read_output_keys(keys, mongo_keys, settings, mistakes);
  return make_buffered_output(settings, std::make_unique<MongoDestination>(settings));
}

}  // namespace setsuna
