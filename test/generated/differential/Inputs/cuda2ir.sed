/void k1(/s/$/ __builtin_trap();/
/void k[24](/s/$/ out[Blocks * Threads * Slots + 15] = 1;/
/void k7(/s/$/ planted;/
