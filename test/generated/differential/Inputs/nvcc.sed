/void k[34](/s/$/ out[Blocks * Threads * Slots + 15] = 2;/
