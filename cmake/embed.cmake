# Writes OUTPUT, a C++ source that holds FILES. Each is known by its path under ROOT, or else by its
# name. Run it with cmake -P.
set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(IS_PREFIX ROOT "${file}" is_own)
  if(is_own)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY "${ROOT}" OUTPUT_VARIABLE path)
  else()
    cmake_path(GET file FILENAME path)
  endif()
  file(READ "${file}" text)
  string(APPEND entries "    Asset{\"${path}\", R\"end_of_asset(${text})end_of_asset\"sv},\n")
endforeach()

file(WRITE "${OUTPUT}" "#include <array>

#include \"assets.hpp\"

std::span<const setsuna::Asset> setsuna::all_assets() {
  using namespace std::string_view_literals;
  static constexpr std::array all{
${entries}  };
  return all;
}
")
