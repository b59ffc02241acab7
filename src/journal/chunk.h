#pragma once

// A chunk is its size before compression, or 0 if it is not compressed, and then its bytes.

#include <string>
#include <string_view>

#include "codec.h"

namespace bidgate::journal {

std::string make_chunk(std::string_view plain, bool compress);

// A Decoder of the chunk's bytes, which may be kept in `buffer`.
Decoder open_chunk(Decoder in, std::string& buffer);

}  // namespace bidgate::journal
