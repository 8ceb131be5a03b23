// The operations of the OpenVINO Tokenizers extension, whose models lie beside every exported
// language model. A batch of strings travels as begins, ends and bytes.
#include "format/openvino/operators.h"

#define TEXT(type, summary) {type, NNL_DATA, nullptr, nullptr, summary}
#define RAGGED(type, summary) {type, NNL_SHAPE, nullptr, nullptr, summary}

static const Operator table[] = {
    TEXT("CaseFold", "Gives all letters one case."),
    TEXT("CharsMapNormalization", "Replaces characters by a SentencePiece table."),
    TEXT("NormalizeUnicode", "Brings text into a Unicode normal form."),
    TEXT("RegexNormalization", "Replaces what a regular expression matches."),
    TEXT("UTF8Validate", "Drops or replaces bytes that are not valid UTF-8."),
    TEXT("BytesToChars", "Gives each byte a printable character."),
    TEXT("CharsToBytes", "Turns printable characters back into the bytes that they stand for."),
    TEXT("ByteFallback", "Turns tokens such as <0x0A> back into bytes."),
    TEXT("RegexSplit", "Cuts text where a regular expression matches."),
    TEXT("SpecialTokensSplit", "Cuts out special tokens, so that later steps leave them whole."),
    TEXT("EqualStr", "Compares each pair of strings."),
    TEXT("NumericToString", "Writes numbers as text."),
    TEXT("StringToHashBucket", "Hashes each string to one of a fixed number of buckets."),

    TEXT("BPETokenizer", "Turns words into token numbers by merging pairs of symbols."),
    TEXT("WordpieceTokenizer", "Turns words into the numbers of their longest known pieces."),
    TEXT("UnigramTokenizer", "Turns words into the numbers of their most likely pieces."),
    TEXT("TrieTokenizer", "Turns text into the numbers of its longest known prefixes."),
    TEXT("SentencepieceTokenizer", "Turns text into token numbers with a SentencePiece model."),
    TEXT("SentencepieceDetokenizer", "Turns token numbers into text with a SentencePiece model."),
    TEXT("SentencepieceStreamDetokenizer", "Turns token numbers into text that can be continued."),
    TEXT("VocabEncoder", "Looks up the number of each string."),
    TEXT("VocabDecoder", "Looks up the string of each number."),

    RAGGED("Truncate", "Cuts sequences down to a greatest length."),
    RAGGED("CombineSegments", "Joins sequences row by row, and notes where each token came from."),
    RAGGED("FuzeRagged", "Joins the strings of each row."),
    RAGGED("RaggedTensorPack", "Makes one value of the parts of a ragged tensor."),
    RAGGED("RaggedToDense", "Pads rows to one length, and gives their mask."),
    RAGGED("RaggedToSparse", "Gives the indexes of a ragged tensor's elements."),
    RAGGED("RaggedToRagged", "Finds where rows begin and end from each element's row number."),
};

const OperatorTable ir_tokenizer_operations = {table, COUNT_OF(table)};
