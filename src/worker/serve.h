/* The worker's side of the protocol. */
#pragma once

#include "worker/backend.h"

/* Answers requests until the socket closes. The calling thread only reads the socket, so it notices
 * that whatever the driver is doing. */
void serve(const Backend *backend, const char *driver, uint8_t *window);
