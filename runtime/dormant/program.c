/* Linked into a dormant program that needs libtaut for timers of its own. With this in the
 * process, libtaut starts only under tau_exec. */
__attribute__((visibility("default"))) const char taut_dormant_program_v1 = 1;
