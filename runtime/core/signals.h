/* The signals that Taut may handle, each only while the program leaves it at its default:
 * SIGUSR1 writes the profile, and SIGTERM and SIGINT note the time and bring home a record that is
 * kept elsewhere. */
#pragma once

void signals_install(void);

/* From now on, this signal waits while a handler of the program runs on an alternate stack. */
void signals_hold_back_on_alternate_stacks(int number);
