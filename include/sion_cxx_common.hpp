/* What all the C++ headers need. */
#ifndef SION_SION_CXX_COMMON_HPP
#define SION_SION_CXX_COMMON_HPP

#include <algorithm>
#include <cctype>
#include <climits>
#include <cstdlib>
#include <string>
#include <vector>

#include "sion.h"

#endif
