add_executable(window_size window_size.cpp)
target_link_libraries(window_size PRIVATE setsuna::engine)
