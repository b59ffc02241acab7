#pragma once

#include <boost/asio/io_context.hpp>

#include "bidgate/net/loop.h"

namespace bidgate::net {

struct Loop::Impl {
  boost::asio::io_context io{1};
};

}  // namespace bidgate::net
