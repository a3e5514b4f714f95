/* The two signals that Taut may handle, each only while the program leaves it at its default:
 * SIGUSR1 writes the profile, and SIGTERM brings home a record that is kept elsewhere. */
#pragma once

void signals_install(void);
