#include "setsuna/state/store.hpp"

#include <random>

#include "support/support.hpp"

namespace setsuna::state {
namespace {

TEST(Store, ReadsAsAMapDoesWhateverHasBeenCommitted) {
  std::mt19937 random(8);
  const auto make_key = [&] {
    std::string key(random() % 4, ' ');
    for (char& byte : key) byte = std::string_view("\0a\xFF", 3)[random() % 3];
    return key;
  };
  Store store;
  store.open_temporary();
  const Notebook neighbour(store, "b");
  neighbour.put("a", {"kept"});
  const Notebook notebook(store, "a");
  Notes model;
  for (int step = 0; step < 3000; ++step) {
    const std::string key = make_key();
    const auto is_under = [&](const auto& note) { return note.first.starts_with(key); };
    switch (random() % 12) {
      case 0: store.commit(); break;
      case 1:
        notebook.erase(key);
        model.erase(key);
        break;
      case 2:
        notebook.erase_all(key);
        std::erase_if(model, is_under);
        break;
      case 3: {
        Notes under = model;
        std::erase_if(under, std::not_fn(is_under));
        ASSERT_EQ(notebook.read(key), under) << step;
        break;
      }
      case 4: ASSERT_EQ(notebook.find(key).has_value(), model.contains(key)) << step; break;
      default: notebook.put(key, model[key] = {std::to_string(step)});
    }
  }
  EXPECT_EQ(notebook.read(), model);
  EXPECT_EQ(neighbour.find("a"), Note{"kept"});
}

}  // namespace
}  // namespace setsuna::state
