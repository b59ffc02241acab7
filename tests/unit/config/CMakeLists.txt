target_include_directories(config_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/config)
