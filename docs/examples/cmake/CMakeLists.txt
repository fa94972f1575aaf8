cmake_minimum_required(VERSION 3.18)
project(kernels C)
enable_testing()

add_executable(test_relu test_relu.c)
add_test(NAME relu COMMAND test_relu)
