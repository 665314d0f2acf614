/* Tile shapes. */
#ifndef IMPEL_GPU_TUNING_H
#define IMPEL_GPU_TUNING_H

#include "shape.h"

/* For a reduction or scan this depends on length, types and device, never on alignment: it decides the grouping. */
geometry choose_geometry(const shape *s, const gpu_facts *facts);

#endif
