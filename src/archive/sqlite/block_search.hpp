#pragma once

#include "block_file.hpp"
#include "setsuna/archive/store.hpp"

/// What a Store is asked, answered from blocks. The file is in a transaction.
namespace setsuna::archive {

Page search_blocks(BlockFile& file, const Search& search, const Slice& slice, const StopFlag& stop);
void count_blocks(BlockFile& file, const Search& search, int64_t step, Histogram& histogram,
                  const StopFlag& stop);

}  // namespace setsuna::archive
