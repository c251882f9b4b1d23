add_executable(window_size window_size.cpp)
target_link_libraries(window_size PRIVATE setsuna::engine)

pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
add_executable(empty_http empty_http.cpp)
target_link_libraries(empty_http PRIVATE PkgConfig::httplib Threads::Threads)
