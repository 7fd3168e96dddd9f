// Each kernel in this folder has one typical bug, and with -DFIXED has none.
#pragma once

#ifdef FIXED
#define PICK(wrong, right) right
#else
#define PICK(wrong, right) wrong
#endif
