#include "scripts.hpp"

#include <array>

#include "setsuna/cluster/node.hpp"

namespace setsuna::cluster {
namespace {

using namespace std::chrono_literals;

/// With the version of all that is kept.
constexpr std::string_view key_start = "setsuna1:";

constexpr Duration lease_length = 10s;
/// After a node has brought back shares that were lost, the others get this long to begin.
constexpr Duration settling_time = 2s;
constexpr int64_t most_claimed_rows = 1000;
constexpr int64_t most_claimed_bytes = 16 << 20;

/// Times are microseconds. A value that has a version starts with its digits and a space.
constexpr std::string_view preamble = R"(
local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]
local function after(milliseconds) return string.format('%.0f', now + milliseconds * 1e3) end
local function number(value) return tonumber(string.match(value, '^%d+')) end
local function raise(key, field, value)
  local old = redis.call('HGET', key, field)
  local rise = old and number(value) - number(old) or 1
  if rise > 0 then redis.call('HSET', key, field, value) end
  return rise
end
local start = ARGV[1]
)";

constexpr std::string_view beat_script = R"(
local nodes, node, text, patience = start .. 'nodes', ARGV[2], ARGV[3], tonumber(ARGV[4])
local reply = {redis.call('HGET', nodes, node)}
redis.call('HSET', nodes, node, after(0) .. ' ' .. text)
local all = redis.call('HGETALL', nodes)
for i = 1, #all, 2 do
  local silence = (now - number(all[i + 1])) / 1e3
  if silence > patience then
    redis.call('HDEL', nodes, all[i])
  else
    table.insert(reply, {all[i], silence, all[i + 1]})
  end
end
return reply
)";

// A bucket is one hash, so that all its shares expire together. A row is the length of its bucket's
// name, a space, that name and its group.
constexpr std::string_view store_script = R"(
local task, name, author, kind, timing, delay, life, settling = unpack(ARGV, 2, 9)
local due, bucket = start .. task .. ':due', start .. task .. ':bucket:' .. name
if timing == 'all' then
  redis.call('ZUNIONSTORE', due, 1, due, 'WEIGHTS', 0)
  return {0, 0}
end
local authors = redis.call('HGET', bucket, 'authors') or ''
if not string.find(authors, author, 1, true) then
  redis.call('HSET', bucket, 'authors', authors .. author .. ' ')
end
if kind ~= 'old' then redis.call('HSET', bucket, 'news', '') end
local has_news, when = redis.call('HEXISTS', bucket, 'news') == 1, after(delay)
local changed, outdated = 0, 0
for i = 10, #ARGV, 2 do
  local rise = raise(bucket, author .. ARGV[i], ARGV[i + 1])
  if rise > 0 and has_news then redis.call('ZADD', due, timing, when, #name .. ' ' .. name .. ARGV[i]) end
  if rise > 0 then changed = changed + 1 elseif rise < 0 then outdated = outdated + 1 end
end
if life ~= '0' and redis.call('PTTL', bucket) < tonumber(life) then
  redis.call('PEXPIRE', bucket, life)
end
if changed > 0 and kind ~= 'fresh' then redis.call('SET', start .. 'settling', '', 'PX', settling) end
return {changed, outdated}
)";

// A row that changes while it is held is due again, and waits for the release.
constexpr std::string_view claim_script = R"(
local horizon, ends, rows, bytes = ARGV[2], after(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local reply, authors = {ends}, {}
if horizon == '0' and redis.call('EXISTS', start .. 'settling') == 1 then return {''} end
for i = 6, #ARGV do
  local task = start .. ARGV[i]
  local due, held = task .. ':due', task .. ':held'
  for _, row in ipairs(redis.call('ZRANGE', held, 0, after(0), 'BYSCORE')) do
    redis.call('ZREM', held, row)
    redis.call('ZADD', due, 'NX', after(0), row)
  end
  local most = rows + redis.call('ZCARD', held)
  for _, row in ipairs(redis.call('ZRANGE', due, 0, after(horizon), 'BYSCORE', 'LIMIT', 0, most)) do
    if redis.call('ZADD', held, 'NX', ends, row) == 1 then
      redis.call('ZREM', due, row)
      local size, rest = string.match(row, '^(%d+) (.*)$')
      local name, group, shares = string.sub(rest, 1, size), string.sub(rest, size + 1), {}
      local bucket = task .. ':bucket:' .. name
      authors[bucket] = authors[bucket] or redis.call('HGET', bucket, 'authors') or ''
      for author in string.gmatch(authors[bucket], '%x+') do
        local share = redis.call('HGET', bucket, author .. group)
        if share then
          table.insert(shares, share)
          bytes = bytes - #share
        end
      end
      table.insert(reply, {ARGV[i], name, group, #shares, shares})
      rows = rows - 1
      if rows == 0 or bytes < 0 then return reply end
    end
  end
end
return reply
)";

constexpr std::string_view decide_script = R"(
local tasks, edition = start .. 'tasks', start .. 'edition'
for i = 3, #ARGV, 2 do
  if raise(tasks, ARGV[i], ARGV[i + 1]) > 0 then redis.call('SET', edition, after(0)) end
end
local present = redis.call('GET', edition) or '0'
return {present, present ~= ARGV[2] and redis.call('HGETALL', tasks) or {}}
)";

/// The first argument is what its keys start with.
Redis::Command call(std::string_view script, Redis::Command arguments) {
  arguments.insert(arguments.begin(), {"EVAL", std::string(preamble).append(script), "0"});
  return arguments;
}

std::string start_for(const std::string& rollup) { return fmt::format("{}{}:", key_start, rollup); }

std::string text_of(Duration length) { return std::to_string(length.count()); }

std::string with_version(int64_t version, std::string_view text) {
  return std::to_string(version).append(" ").append(text);
}

std::string without_version(const std::string& value) { return value.substr(value.find(' ') + 1); }

}  // namespace

Heartbeat beat(Redis& redis, const std::string& node, const std::string& text) {
  const Redis::Reply reply =
      redis.ask(call(beat_script, {std::string(key_start), node, text, text_of(longest_silence)}));
  Heartbeat heartbeat{without_version(reply.at(0))};
  for (size_t i = 1; i < reply.size(); i += 3)
    heartbeat.nodes.push_back(
        {reply[i], Duration(std::stoll(reply.at(i + 1))), without_version(reply.at(i + 2))});
  return heartbeat;
}

void leave(Redis& redis, const std::string& node) {
  redis.ask({"HDEL", fmt::format("{}nodes", key_start), node});
}

Stored store(Redis& redis, const std::string& rollup, const std::vector<Pool::Offer>& offers) {
  constexpr std::array kinds{"fresh", "repeat", "old"};
  constexpr std::array timings{"LT", "GT", "all"};
  std::vector<Redis::Command> commands;
  for (const Pool::Offer& offer : offers) {
    Redis::Command& command = commands.emplace_back(call(
        store_script,
        {start_for(rollup), offer.task, offer.bucket, offer.author,
         kinds.at(static_cast<size_t>(offer.kind)), timings.at(static_cast<size_t>(offer.timing)),
         text_of(offer.delay), text_of(offer.life), text_of(settling_time)}));
    for (const auto& [group, version, totals] : offer.shares) {
      command.push_back(group);
      command.push_back(with_version(version, totals));
    }
  }
  Stored stored;
  for (const Redis::Reply& reply : redis.ask_all(commands)) {
    stored.changed += std::stoll(reply.at(0));
    stored.outdated += std::stoll(reply.at(1));
  }
  return stored;
}

Lease claim(Redis& redis, const std::string& rollup, const std::vector<std::string>& tasks,
            std::optional<Duration> horizon) {
  Redis::Command command =
      call(claim_script, {start_for(rollup), horizon ? text_of(std::max(*horizon, 1ms)) : "0",
                          text_of(lease_length), std::to_string(most_claimed_rows),
                          std::to_string(most_claimed_bytes)});
  command.insert(command.end(), tasks.begin(), tasks.end());
  const Redis::Reply reply = redis.ask(command);
  Lease lease{.end = reply.at(0)};
  for (size_t next = 1; next < reply.size();) {
    Pool::Claim::Row& row = lease.claim.rows.emplace_back();
    lease.tasks.insert(row.task = reply[next++]);
    row.bucket = reply.at(next++);
    row.group = reply.at(next++);
    for (int64_t left = std::stoll(reply.at(next++)); left > 0; --left)
      row.shares.push_back(without_version(reply.at(next++)));
  }
  return lease;
}

void release(Redis& redis, const std::string& rollup, const Lease& lease) {
  std::vector<Redis::Command> commands;
  for (const std::string& task : lease.tasks)
    commands.push_back({"ZREMRANGEBYSCORE", fmt::format("{}{}:held", start_for(rollup), task),
                        lease.end, lease.end});
  redis.ask_all(commands);
}

std::optional<Pool::Decisions> exchange_decisions(Redis& redis, const std::string& rollup,
                                                  const Pool::Decisions& ours,
                                                  std::string& edition) {
  Redis::Command command = call(decide_script, {start_for(rollup), edition});
  for (const auto& [task, decision] : ours)
    command.insert(command.end(), {task, with_version(decision.version, decision.text)});
  const Redis::Reply reply = redis.ask(command);
  if (std::exchange(edition, reply.at(0)) == reply[0]) return std::nullopt;
  Pool::Decisions all;
  for (size_t i = 1; i < reply.size(); i += 2)
    all[reply[i]] = {std::stoll(reply.at(i + 1)), without_version(reply[i + 1])};
  return all;
}

}  // namespace setsuna::cluster
