# A project that uses weft as an outsider would: fetched from WEFT_URL if that is set, and
# otherwise installed.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WEFT_URL)
  include(FetchContent)
  FetchContent_Declare(weft GIT_REPOSITORY ${WEFT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(weft)

  get_directory_property(options COMPILE_OPTIONS)
  if(options OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS OR CMAKE_CXX_STANDARD
     OR CMAKE_RUNTIME_OUTPUT_DIRECTORY)
    message(FATAL_ERROR "weft changed a setting of the project around it")
  endif()
  get_directory_property(folders DIRECTORY ${weft_SOURCE_DIR} SUBDIRECTORIES)
  if(TARGET weft::batch OR NOT folders STREQUAL "${weft_SOURCE_DIR}/lib")
    message(FATAL_ERROR "as a subproject, weft builds more than the library")
  endif()
else()
  find_package(weft 0.1 REQUIRED)
endif()

add_executable(first_example first_example.cpp)
target_link_libraries(first_example PRIVATE weft::weft)

# The same program, all of it inside a shared library.
add_library(shared SHARED first_example.cpp)
target_link_libraries(shared PRIVATE weft::weft)
target_link_options(shared PRIVATE LINKER:--no-undefined)
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_executable(through_shared ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(through_shared PRIVATE shared)

if(WITH_BATCH)
  # Linking all of the archive shows that the package names every library that it needs.
  find_package(weft REQUIRED COMPONENTS batch)
  add_executable(with_batch ${PROJECT_BINARY_DIR}/empty.cpp)
  target_link_libraries(with_batch PRIVATE shared $<LINK_LIBRARY:WHOLE_ARCHIVE,weft::batch>)
endif()
