bidgate_part(daemon USES model text policy cluster config akash net kube
  PUBLIC fmt::fmt
  PRIVATE spdlog::spdlog)
