#include "flags.h"

namespace bidgate::cli {

void add_earnings(Commands& /*commands*/) {}

}  // namespace bidgate::cli
