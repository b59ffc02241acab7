include(${PROJECT_SOURCE_DIR}/cmake/embed_text.cmake)

bidgate_part(cli USES daemon PRIVATE CLI11::CLI11)
target_compile_definitions(bidgate_cli PRIVATE BIDGATE_VERSION="${PROJECT_VERSION}")
bidgate_embed_text(bidgate_cli ${PROJECT_SOURCE_DIR}/scripts/price_script.sh)

add_executable(bidgate main.cpp)
target_link_libraries(bidgate PRIVATE bidgate_cli)
