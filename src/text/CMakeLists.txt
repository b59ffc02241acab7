# yaml-cpp 0.8 renames its target.
if(TARGET yaml-cpp::yaml-cpp)
  set(yaml yaml-cpp::yaml-cpp)
else()
  set(yaml yaml-cpp)
endif()

bidgate_part(text USES model PRIVATE ${yaml} nlohmann_json::nlohmann_json OpenSSL::Crypto)
