#include "flags.h"

namespace bidgate::cli {

void add_unstrand(Commands& /*commands*/) {}

}  // namespace bidgate::cli
