find_package(prometheus-cpp CONFIG REQUIRED)

bidgate_part(daemon USES model text policy advice cluster config akash net kube journal reports api
  PRIVATE prometheus-cpp::core spdlog::spdlog)
include(dashboard/embed.cmake)
