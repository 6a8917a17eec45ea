/* What the design imports and exports. fud3 writes this file. */
#pragma once

#include "svdpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* PROTOTYPES */

#ifdef __cplusplus
}
#endif
