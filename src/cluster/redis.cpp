#include "redis.hpp"

#include <hiredis/hiredis.h>

#include <map>

#include "setsuna/base/text.hpp"

namespace setsuna::cluster {
namespace {

constexpr Duration patience = std::chrono::seconds(5);

class Refusal : public Error {
 public:
  explicit Refusal(std::string_view answer)
      : Error("it answers {}", excerpt(answer)),
        code(excerpt(answer.substr(0, answer.find(' ')))) {}

  std::string code;
};

void flatten(const redisReply& reply, Redis::Reply& texts) {
  switch (reply.type) {
    case REDIS_REPLY_ERROR: throw Refusal({reply.str, reply.len});
    case REDIS_REPLY_INTEGER: return texts.push_back(std::to_string(reply.integer));
    case REDIS_REPLY_NIL: return texts.push_back("");
    case REDIS_REPLY_ARRAY:
      for (size_t i = 0; i < reply.elements; ++i) flatten(*reply.element[i], texts);
      return;
    default: texts.emplace_back(reply.str, reply.len);
  }
}

}  // namespace

// hiredis only reads the replies: its own connections have no TLS here, and cannot be broken off.
Redis::Redis(const RedisSettings& settings, const StopFlag& stop)
    : connection_(
          settings.server,
          settings.has_tls ? std::optional(TcpClient::Tls{settings.authorities}) : std::nullopt,
          stop),
      reader_(redisReaderCreate(), redisReaderFree) {
  try {
    if (settings.password) ask({"AUTH", settings.user.value_or("default"), *settings.password});
  } catch (const Refusal& refusal) {
    // The rest may repeat the password.
    throw Error("it refuses the password with {}", refusal.code);
  }
  check_arrangement();
  if (settings.database != 0) ask({"SELECT", std::to_string(settings.database)});
}

void Redis::check_arrangement() {
  std::map<std::string, std::string> facts;
  for (const std::string& line : split(ask({"INFO"}).at(0), "\n"))
    facts[line.substr(0, line.find(':'))] = line.substr(line.find(':') + 1);
  const std::vector<std::string> version = split(facts["redis_version"] + ".0.0", ".");
  if (facts["redis_mode"] == "sentinel" || facts["server_mode"] == "sentinel")
    throw Error("it is a Redis Sentinel, which is not supported; name the primary");
  if (facts["cluster_enabled"] == "1")
    throw Error("it is part of a Redis Cluster, which is not supported; name a single server");
  if (facts["role"] == "slave") throw Error("it is a replica; name the primary");
  if (std::pair(std::atoi(version[0].c_str()), std::atoi(version[1].c_str())) < std::pair(6, 2))
    throw Error("it has version {}, and 6.2 is needed", excerpt(facts["redis_version"]));
  if (facts["maxmemory"] != "0" && facts["maxmemory_policy"].find('-') != std::string::npos)
    throw Error("it evicts keys by {}, which would lose totals; set maxmemory-policy noeviction",
                excerpt(facts["maxmemory_policy"]));
}

std::vector<Redis::Reply> Redis::ask_all(const std::vector<Command>& commands) {
  std::string request;
  for (const Command& command : commands) {
    request.append("*").append(std::to_string(command.size())).append("\r\n");
    for (const std::string& word : command)
      request.append("$")
          .append(std::to_string(word.size()))
          .append("\r\n")
          .append(word)
          .append("\r\n");
  }
  connection_.send(request, patience);
  std::vector<Reply> replies(commands.size());
  for (Reply& reply : replies) reply = receive();
  return replies;
}

Redis::Reply Redis::receive() {
  void* found = nullptr;
  for (std::string bytes; redisReaderGetReply(reader_.get(), &found) == REDIS_OK; bytes.clear()) {
    if (const std::unique_ptr<void, void (*)(void*)> owned(found, freeReplyObject); owned) {
      Reply texts;
      flatten(*static_cast<redisReply*>(found), texts);
      return texts;
    }
    connection_.receive(bytes, patience);
    redisReaderFeed(reader_.get(), bytes.data(), bytes.size());
  }
  throw Error("it does not answer as Redis does");
}

}  // namespace setsuna::cluster
