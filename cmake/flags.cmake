add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # A false alarm about std::string's operator+ (GCC bug 105329).
  add_compile_options(-Wno-restrict)
endif()

# The exact sums rely on each floating-point operation being rounded by itself.
add_compile_options(-ffp-contract=off)

if(SETSUNA_SANITIZE)
  add_compile_options(-fsanitize=${SETSUNA_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  # Instrumented code makes GCC see paths that do not exist.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${SETSUNA_SANITIZE})
endif()
