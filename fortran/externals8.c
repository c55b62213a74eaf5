/* The external reads and writes with INTEGER*8 counts: sionconfig --f77 and --f90. */
#include "transfer.h"

DEFINE_EXTERNAL_TRANSFERS(8)
