add_executable(make_history main.cpp cluster_file.cpp orders.cpp recording.cpp)
target_link_libraries(make_history PRIVATE bidgate_config bidgate_journal)
bidgate_compile_by_folder(make_history)
