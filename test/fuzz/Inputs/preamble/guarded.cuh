#ifndef GUARD
#define GUARD
#include <vector>
int x;
#endif
