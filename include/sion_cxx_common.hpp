/* What all the C++ headers need. */
#ifndef SION_SION_CXX_COMMON_HPP
#define SION_SION_CXX_COMMON_HPP

#include <cstdlib>
#include <string>
#include <vector>

#include "sion.h"

#endif
