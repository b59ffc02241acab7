find_package(prometheus-cpp CONFIG REQUIRED)

bidgate_part(daemon USES model text policy cluster config akash net kube history
  PUBLIC fmt::fmt
  PRIVATE prometheus-cpp::core spdlog::spdlog)
include(dashboard/embed.cmake)
