#include "flags.h"

namespace bidgate::cli {

void add_leases(Commands& /*commands*/) {}

}  // namespace bidgate::cli
