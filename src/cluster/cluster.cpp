#include "setsuna/cluster/cluster.hpp"

#include <future>

#include "mailbox.hpp"
#include "roster.hpp"
#include "setsuna/base/report.hpp"

namespace setsuna::cluster {
namespace {

using namespace std::chrono_literals;

/// How soon it sees a row that has become due, or a task that another node has changed.
constexpr Duration look_interval = 250ms;
constexpr Duration beat_interval = 1s;
constexpr Duration retry_interval = 500ms;
constexpr Duration leaving_patience = 500ms;

}  // namespace

class Cluster::Link {
 public:
  explicit Link(RedisSettings settings) : settings_(std::move(settings)) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() {
    leaving_.raise();
    bell_->ring();
    if (thread_.valid()) thread_.wait_for(leaving_patience);
    stop_.raise();
  }

  void start(Callbacks callbacks) {
    callbacks_ = std::move(callbacks);
    thread_ = std::async(std::launch::async, &Link::work, this);
  }

  std::shared_ptr<Pool> join(const std::string& rollup) {
    auto mailbox = std::make_shared<Mailbox>(rollup, bell_);
    const std::lock_guard lock(mutex_);
    mailboxes_.emplace_back(mailbox);
    bell_->ring();
    return mailbox;
  }

  [[nodiscard]] View view() const {
    const std::lock_guard lock(mutex_);
    return {settings_.name(), problem_, roster_.others(), shares_stored_};
  }

 private:
  void work() {
    do {
      try {
        Redis redis(settings_, stop_);
        return converse(redis);
      } catch (const std::exception& error) {
        if (!leaving_.is_raised()) set_problem(error.what());
      }
      for (const auto& mailbox : mailboxes()) mailbox->break_off();
      wake_for_news();
    } while (!leaving_.is_raised(retry_interval));
  }

  void converse(Redis& redis) {
    for (Duration next_beat{}; !leaving_.is_raised(); bell_->wait(look_interval)) {
      if (steady_time() >= next_beat) {
        next_beat = steady_time() + beat_interval;
        if (!roster_.beat(redis, callbacks_.describe())) {
          for (const auto& mailbox : mailboxes()) mailbox->start_anew();
        }
      }
      const std::vector<std::shared_ptr<Mailbox>> all = mailboxes();
      for (const auto& mailbox : all) shares_stored_ += mailbox->serve(redis);
      if (std::ranges::none_of(all, &Mailbox::has_news)) set_problem("");
      wake_for_news();
    }
    roster_.leave(redis);
  }

  void set_problem(const std::string& problem) {
    problem.empty()
        ? outages_.succeed(settings_.name() + " can be used again")
        : outages_.fail(fmt::format("{}: {}; records are still counted here, and it is tried again",
                                    settings_.name(), problem));
    const std::lock_guard lock(mutex_);
    problem_ = problem;
  }

  void wake_for_news() {
    if (std::ranges::any_of(mailboxes(), &Mailbox::has_news)) callbacks_.wake();
  }

  std::vector<std::shared_ptr<Mailbox>> mailboxes() {
    const std::lock_guard lock(mutex_);
    std::erase_if(mailboxes_, [](const auto& mailbox) { return mailbox.expired(); });
    std::vector<std::shared_ptr<Mailbox>> all;
    for (const auto& each : mailboxes_) {
      if (auto mailbox = each.lock()) all.push_back(std::move(mailbox));
    }
    return all;
  }

  const RedisSettings settings_;
  Callbacks callbacks_;
  const std::shared_ptr<Bell> bell_ = std::make_shared<Bell>();
  Roster roster_;
  Outages outages_{"failures of Redis"};
  std::atomic<int64_t> shares_stored_ = 0;

  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<Mailbox>> mailboxes_;
  std::string problem_ = "it has not answered yet";

  StopFlag leaving_;
  StopFlag stop_;
  std::future<void> thread_;
};

Cluster::Cluster(RedisSettings settings) : link_(std::make_unique<Link>(std::move(settings))) {}

Cluster::~Cluster() = default;

void Cluster::start(Callbacks callbacks) { link_->start(std::move(callbacks)); }

std::shared_ptr<Pool> Cluster::join(const std::string& rollup) { return link_->join(rollup); }

Cluster::View Cluster::view() const { return link_->view(); }

}  // namespace setsuna::cluster
