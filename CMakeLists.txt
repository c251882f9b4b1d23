cmake_minimum_required(VERSION 3.22)
project(setsuna VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()

option(SETSUNA_TESTS "Build the unit tests, which need GoogleTest, the benchmarks and the fuzz targets" OFF)
option(SETSUNA_MONGO "Build the mongo output, if libmongoc is found" ON)
set(SETSUNA_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/flags.cmake)
include(cmake/libraries.cmake)
include(GNUInstallDirs)

add_subdirectory(src)
if(SETSUNA_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()

add_subdirectory(packaging)
