/* The external reads and writes with default INTEGER counts: sionconfig --for. */
#include "transfer.h"

DEFINE_EXTERNAL_TRANSFERS(4)
