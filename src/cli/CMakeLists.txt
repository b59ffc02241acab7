bidgate_part(cli USES setup daemon PRIVATE CLI11::CLI11)
target_compile_definitions(bidgate_cli PRIVATE BIDGATE_VERSION="${PROJECT_VERSION}")

add_executable(bidgate main.cpp)
target_link_libraries(bidgate PRIVATE bidgate_cli)
