/* The barrel detector and the record of a track, as both the kernel and the host see them. */
#pragma once

#define DETECTOR_LAYERS 6
/* Layers count from 0, from the inside. Each is a cylinder around the z axis. */
#define DETECTOR_RADIUS_MM(layer) (160 * ((layer) + 1))
/* Sectors count from 0, anticlockwise from the x axis. */
#define DETECTOR_SECTORS(layer) (256 * ((layer) + 1))

/* A track's record is x, y, z and the sector at each layer, then its momentum at the end. */
enum {
    TRACK_SECTOR = 3,
    TRACK_HIT_FIELDS,
    TRACK_MOMENTUM = DETECTOR_LAYERS * TRACK_HIT_FIELDS,
    TRACK_FIELDS,
};
