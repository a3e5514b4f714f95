cmake_minimum_required(VERSION 3.13)
project(app C)
find_package(Taut 1.0 REQUIRED)

add_library(plain STATIC plain.c)
target_link_libraries(plain PRIVATE Taut::taut)

add_library(timed STATIC timed.c)
taut_instrument(timed SELECT select.tau)

add_executable(app main.c)
target_link_libraries(app PRIVATE timed plain)
taut_instrument(app OPTIONS -optCompInst)
