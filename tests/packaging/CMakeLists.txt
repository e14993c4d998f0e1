add_executable(threads threads.cpp)
target_link_libraries(threads PRIVATE adql::plan Threads::Threads)
