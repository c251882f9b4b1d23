# Makes a library of the sources in src/NAME. An area uses only areas declared above it.
function(area name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(setsuna_${name} STATIC ${sources})
  add_library(setsuna::${name} ALIAS setsuna_${name})
  target_include_directories(setsuna_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${name})
  target_link_libraries(setsuna_${name} PUBLIC ${ARGN})
endfunction()

area(base fmt::fmt absl::flat_hash_set absl::inlined_vector absl::strings absl::time Threads::Threads ZLIB::ZLIB
     PkgConfig::deflate PkgConfig::xxhash SQLite::SQLite3 nlohmann_json::nlohmann_json)
area(record setsuna::base simdjson::simdjson absl::inlined_vector PkgConfig::re2)
area(formats setsuna::record absl::hash hwy::hwy)
area(net setsuna::base Boost::headers OpenSSL::SSL CURL::libcurl)
area(state setsuna::record)
area(window setsuna::record absl::flat_hash_map)
area(aggregate setsuna::record absl::btree absl::flat_hash_map absl::inlined_vector)
area(sql setsuna::window setsuna::aggregate absl::btree absl::flat_hash_map absl::inlined_vector SQLite::SQLite3)
area(share setsuna::window)
area(rules setsuna::sql setsuna::state absl::btree absl::node_hash_map)
area(inspect setsuna::sql setsuna::share)
area(routing setsuna::record absl::flat_hash_map)
area(rollup setsuna::sql setsuna::routing setsuna::formats setsuna::state)
area(archive setsuna::net setsuna::state absl::flat_hash_map)
area(inputs setsuna::formats setsuna::net setsuna::state absl::flat_hash_set absl::node_hash_map)
area(actions setsuna::rules setsuna::net)
area(filters setsuna::routing setsuna::formats setsuna::sql absl::flat_hash_map)
area(outputs setsuna::routing setsuna::formats setsuna::archive setsuna::share absl::flat_hash_map)
if(mongoc_FOUND)
  target_include_directories(setsuna_outputs SYSTEM PRIVATE ${mongoc_INCLUDE_DIRS})
  target_compile_definitions(setsuna_outputs PRIVATE SETSUNA_MONGO)
else()
  file(GLOB unbuilt outputs/destinations/mongo/*.cpp)
  set_source_files_properties(${unbuilt} PROPERTIES HEADER_FILE_ONLY ON)
endif()
area(cluster setsuna::rollup setsuna::net PkgConfig::hiredis)
area(engine setsuna::cluster setsuna::inputs setsuna::actions setsuna::filters setsuna::outputs setsuna::rollup
     setsuna::share)
area(config setsuna::engine setsuna::inspect)
area(console setsuna::engine setsuna::inspect)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/console/web)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg)
list(APPEND assets ${SETSUNA_CHART_JS})
add_custom_command(
  OUTPUT all_assets.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${web} "-DFILES=${assets}" -DOUTPUT=all_assets.cpp -P
          ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${assets} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  VERBATIM)
target_sources(setsuna_console PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/all_assets.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/all_assets.cpp
                            PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(setsuna ${cli_sources})
target_link_libraries(setsuna PRIVATE setsuna::config setsuna::console)
target_compile_definitions(setsuna PRIVATE SETSUNA_VERSION="${PROJECT_VERSION}")
set_target_properties(setsuna PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
