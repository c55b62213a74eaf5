/* The C++ classes, and the C interface under them. They need no library of their own. */
#ifndef SION_SION_CXX_H
#define SION_SION_CXX_H

#include "sion_cxx_common.hpp"
#include "sion_cxx_mpi.hpp"
#include "sion_cxx_serial.hpp"

#endif
