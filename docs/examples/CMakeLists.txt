cmake_minimum_required(VERSION 3.13)
project(tilelib_examples C)

find_package(tilelib 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)

foreach(example solve irregular tasks likelihood)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} tilelib::tilelib m)
endforeach()

add_executable(context context.c)
target_link_libraries(context tilelib::static)

if(TARGET tilelib::mpi)
  foreach(example distributed likelihood_mpi task_cholesky)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} tilelib::mpi m)
  endforeach()
endif()
