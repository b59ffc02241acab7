# Linked in, since the shared library would cost every command time and memory at its start.
set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)

# What protoc writes is a library of its own, outside our warnings, linters and units.
set(messages ${CMAKE_CURRENT_BINARY_DIR}/messages.pb)
add_custom_command(OUTPUT ${messages}.h ${messages}.cc DEPENDS chain/messages.proto
  COMMAND protobuf::protoc --cpp_out=${CMAKE_CURRENT_BINARY_DIR} messages.proto
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/chain VERBATIM)
add_library(chain_messages STATIC ${messages}.cc)
target_compile_options(chain_messages PRIVATE -w)
target_include_directories(chain_messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(chain_messages PUBLIC protobuf::libprotobuf-lite)

bidgate_part(akash USES model text PRIVATE Boost::json chain_messages)
