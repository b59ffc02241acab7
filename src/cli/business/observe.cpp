#include "flags.h"

namespace bidgate::cli {

void add_observe(Commands& /*commands*/) {}

}  // namespace bidgate::cli
