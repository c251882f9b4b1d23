#include "setsuna/base/gzip.hpp"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "setsuna/base/limits.hpp"

namespace setsuna {

namespace {

constexpr int gzip_framing = 16;

}  // namespace

std::string gzip(std::string_view text) {
  constexpr int level = 2;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  if (!packer) throw std::bad_alloc();
  std::string packed(libdeflate_gzip_compress_bound(packer.get(), text.size()), '\0');
  packed.resize(libdeflate_gzip_compress(packer.get(), text.data(), text.size(), packed.data(),
                                         packed.size()));
  return packed;
}

// libdeflate is faster, but has to know the size first.
std::string gunzip(std::string_view packed) {
  z_stream stream{.next_in = reinterpret_cast<const Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  if (inflateInit2(&stream, MAX_WBITS + gzip_framing) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owned(&stream, inflateEnd);

  std::string text;
  std::array<char, 32 * 1024UL> piece{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      throw Error("bad gzip data: {}", stream.msg != nullptr ? stream.msg : "it is cut short");
    check_message_size(text.size() + piece.size() - stream.avail_out);
    text.append(piece.data(), piece.size() - stream.avail_out);
    if (status != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return text;
    inflateReset(&stream);
  }
}

}  // namespace setsuna
