#include "bidgate/model/checksum.h"

#include <boost/crc.hpp>

namespace bidgate {

std::uint32_t checksum(std::string_view name) {
  boost::crc_32_type sum;
  sum.process_bytes(name.data(), name.size());
  return sum.checksum();
}

}  // namespace bidgate
