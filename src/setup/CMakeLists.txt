include(${PROJECT_SOURCE_DIR}/cmake/embed_text.cmake)
find_package(ZLIB REQUIRED)

bidgate_part(setup USES model text policy config akash net kube PRIVATE ZLIB::ZLIB)
bidgate_embed_text(bidgate_setup ${PROJECT_SOURCE_DIR}/scripts/price_script.sh)
