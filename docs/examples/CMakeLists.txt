# weft's tests build and run these. The folder also builds by itself, against an installed weft:
#   cmake -S docs/examples -B build/examples && cmake --build build/examples
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET weft::weft)
  project(weft_examples LANGUAGES CXX)
  find_package(weft REQUIRED)
  enable_testing()
endif()

# weft_add_example(NAME [ARGUMENTS word...] [LIBRARIES target...] [PRINTS regex])
# Builds NAME.cpp as example_NAME. Its test passes if it exits with 0 and prints the regex.
function(weft_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRINTS" "ARGUMENTS;LIBRARIES")
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE weft::weft ${arg_LIBRARIES})
  # Given a regex, CTest ignores the exit status, so the shell prints it.
  add_test(NAME example.${name}
           COMMAND sh -c [["$@"; echo "exit status $?"]] sh $<TARGET_FILE:example_${name}> ${arg_ARGUMENTS})
  set_tests_properties(example.${name} PROPERTIES LABELS core TIMEOUT 300
                       PASS_REGULAR_EXPRESSION "${arg_PRINTS}.*exit status 0\n$")
endfunction()

weft_add_example(duplicates ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/copies PRINTS
  "^comparing 3 files\n[^\n]*/a\"\n[^\n]*/inner/c\"\n\n")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copies/a "same")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copies/b "sane")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copies/inner/c "same")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/copies/inner/d "longer")
find_package(Boost 1.81 CONFIG REQUIRED)
weft_add_example(echo_server LIBRARIES Boost::headers
                 PRINTS "^5000 of 5000 open connections were echoed\n")

weft_add_example(actors PRINTS "10000 accounts hold 1000000 after 100000 transfers")
# The hashes are FNV-1a's published values for these two texts.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/texts/first "a")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/texts/inner/second "foobar")
weft_add_example(hash_files ARGUMENTS ${CMAKE_CURRENT_BINARY_DIR}/texts
                 PRINTS "^af63dc4c8601ec8c .*/first.*85944171f73967e8 .*/inner/second")
weft_add_example(replicas PRINTS
  "^near at 20 ms\nfar at 80 ms\nno answer in 100 ms\nboth failed at 30 ms\n")
weft_add_example(retry PRINTS
  "^attempt 1 at 0 s\nattempt 2 at 1 s\nattempt 3 at 8 s\nattempt 4 at 12 s\ngot 42\n")
