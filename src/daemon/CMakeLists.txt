bidgate_part(daemon USES model text policy advice cluster config akash chain net kube journal api
  reports PRIVATE Boost::json)
# A feature that has no row in features.h has no declaration either.
target_compile_options(bidgate_daemon PRIVATE
  -Werror=missing-$<IF:$<CXX_COMPILER_ID:GNU>,declarations,prototypes>)
include(dashboard/embed.cmake)
