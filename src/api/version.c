#include <nnlens.h>

const char *nnl_version(void) {
    return NNLENS_VERSION;
}
