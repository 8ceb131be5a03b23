// Reading a mapped file that was cut short, or whose disk fails, raises SIGBUS.
#pragma once

// From now on such a read gives zeros. It is for programs: the library installs no handler.
void faults_survive(void);

// How many have happened. Discard whatever was read while this number changed.
unsigned long faults_count(void);
