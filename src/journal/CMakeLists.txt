find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

bidgate_part(journal USES model text policy cluster
  PRIVATE SQLite::SQLite3 Threads::Threads ZLIB::ZLIB)
