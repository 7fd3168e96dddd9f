// A fault for cuda2ir alone to include.
#define __brev(X) (+(X))
