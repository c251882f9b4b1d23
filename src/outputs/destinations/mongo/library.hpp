#pragma once

#include <dlfcn.h>
#include <mongoc/mongoc.h>

#include "setsuna/base/error.hpp"

namespace setsuna {

/// Loads libmongoc at its first use: linking it would nearly double the start of every one-liner.
/// Throws Error.
inline void* find_in_libmongoc(const char* name) {
  static void* const library = dlopen("libmongoc-1.0.so.0", RTLD_NOW);
  void* const address = library != nullptr ? dlsym(library, name) : nullptr;
  if (address == nullptr)
    throw Error("the type mongo needs libmongoc 1.21 or later, which is not installed");
  return address;
}

}  // namespace setsuna

/// A function of libmongoc or libbson.
#define LOADED(function)                                                       \
  ([] {                                                                        \
    static const auto address =                                                \
        reinterpret_cast<decltype(&(function))>(find_in_libmongoc(#function)); \
    return address;                                                            \
  }())
