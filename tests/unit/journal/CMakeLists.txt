target_include_directories(journal_tests PRIVATE ${PROJECT_SOURCE_DIR}/src/journal)
