# shellcheck shell=bash
# The builds that the scripts share. Call these from the project's root.

# Clones in different folders share compiled objects.
export CCACHE_BASEDIR=$PWD CCACHE_NOHASHDIR=1

# cmake_build FOLDER CMAKE_OPTION... -- TARGET...
cmake_build() {
  local folder=$1 options=()
  shift
  while [[ $1 != -- ]]; do
    options+=("$1")
    shift
  done
  shift
  cmake -S . -B "$folder" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    "${options[@]}" > /dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}"
}

# sanitized_build FOLDER SANITIZERS TARGET...
sanitized_build() {
  cmake_build "$1" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_COMPILER=clang++-19 -DBIDGATE_TESTS=ON \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
    -DBIDGATE_SANITIZE="$2" -- "${@:3}"
}
