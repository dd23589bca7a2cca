#!/usr/bin/env bash
# check.sh WAY SOURCE_DIR BUILD_DIR WITH_RUNNER: builds and runs a program outside the checkout.
set -euxo pipefail
way=$1 source=$2 build=$3 with_runner=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$source/tests/package/consumer" .

expect_fib() { [[ $("$1") == 832040 ]]; }

build_with_cmake() {
  cmake -S consumer -B out -G Ninja "$@"
  cmake --build out
  expect_fib out/first_example
  expect_fib out/through_shared
}

install_and_move() {
  cmake --install "$build" --prefix "$PWD/installed"
  mv installed prefix
}

case $way in
  find_package)
    install_and_move
    build_with_cmake -DCMAKE_PREFIX_PATH="$PWD/prefix" -DWITH_BATCH="$with_runner"
    ;;
  pkg_config)
    install_and_move
    flags=$(pkg-config --cflags --libs "$(find "$PWD/prefix" -name weft.pc)")
    # shellcheck disable=SC2086 # the flags are separate words
    "$CXX" -std=c++20 consumer/first_example.cpp $flags -o first_example
    expect_fib ./first_example
    ;;
  fetch_content)
    # A repository of the files as they are now, committed or not.
    git init -q -b main repository
    cp -r "$source"/{CMakeLists.txt,cmake,include,lib} repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
      commit -qm weft
    build_with_cmake -DWEFT_URL="file://$PWD/repository" -DCMAKE_UNITY_BUILD=ON
    ;;
  debian_package)
    cpack --config "$build/CPackConfig.cmake" -B .
    dpkg-deb --extract weft_*.deb root
    build_with_cmake -DCMAKE_PREFIX_PATH="$PWD/root/usr"
    [[ ! -e $build/bin/weft || $(root/usr/bin/weft echo ::: packaged) == packaged ]]
    ;;
  *) exit 2 ;;
esac
