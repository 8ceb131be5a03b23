#include "format/cntk/cntk.h"

static Score probe(File *file) {
    Score score = cntk_v1_probe(file->bytes);
    return score != SCORE_NONE ? score : cntk_v2_probe(file->arena, file->bytes);
}

static bool read_model(File *file, Builder *builder, Error *error) {
    return cntk_v1_probe(file->bytes) != SCORE_NONE ? cntk_v1_read(file->bytes, builder, error)
                                                    : cntk_v2_read(file->bytes, builder, error);
}

const Format cntk_format = {"cntk", "CNTK model", probe, read_model};
