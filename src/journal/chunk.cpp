#include "chunk.h"

#include <zlib.h>

#include <new>

namespace bidgate::journal {
namespace {

constexpr std::size_t kMaxChunkBytes = std::size_t{64} << 20;

}  // namespace

std::string make_chunk(std::string_view plain, bool compress) {
  std::string chunk;
  Encoder{chunk}(compress ? plain.size() : 0);
  if (!compress) return chunk.append(plain);
  uLongf size = compressBound(plain.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size,
                reinterpret_cast<const Bytef*>(plain.data()), plain.size(), Z_BEST_SPEED) != Z_OK) {
    throw std::bad_alloc();
  }
  return chunk.append(packed, 0, size);
}

Decoder open_chunk(Decoder in, std::string& buffer) {
  uLongf size = in.take<std::size_t>();
  if (size == 0) return in;
  buffer.assign(std::min<std::size_t>(size, kMaxChunkBytes), '\0');
  if (size > kMaxChunkBytes ||
      uncompress(reinterpret_cast<Bytef*>(buffer.data()), &size,
                 reinterpret_cast<const Bytef*>(in.rest().data()), in.rest().size()) != Z_OK) {
    throw Trouble::damaged("a compressed record cannot be read");
  }
  return in.over(buffer);
}

}  // namespace bidgate::journal
