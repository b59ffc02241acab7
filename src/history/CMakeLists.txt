find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)

bidgate_part(history USES model text policy cluster config akash kube
  PRIVATE fmt::fmt SQLite::SQLite3 Threads::Threads ZLIB::ZLIB)
