cmake_minimum_required(VERSION 3.13)
project(tilelib_examples C)

find_package(tilelib 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)

add_executable(solve solve.c)
target_link_libraries(solve tilelib::tilelib)

add_executable(context context.c)
target_link_libraries(context tilelib::static)

if(TARGET tilelib::mpi)
  add_executable(distributed distributed.c)
  target_link_libraries(distributed tilelib::mpi m)
endif()
